import type { Db } from '../../db/db.ts'
import { Changes } from '../../domain/changes.ts'
import type { Entry } from '../../domain/model.ts'
import { abandonRetry, ownEntry } from '../../domain/task/delivery.ts'
import { SECOND } from '../../domain/time.ts'
import { apply } from '../../store/apply.ts'
import { limitBySize } from '../../store/task/batch-size.ts'
import { findWaitingEntries } from '../../store/task/tasks.ts'
import { lockOpenWork, withoutRevoked } from '../../store/task/work.ts'
import type { Dispatcher } from './dispatcher.ts'

const POLL_MS = 5 * SECOND
const CONTENDED_MS = 10
const BATCH_SIZE = 500
/** Enough to keep a fast lane busy between claims, and little to give back if the lane turns out dead. */
const QUEUE_DEPTH = 16

/** Claims what waits in the outbox: retries, workflow steps, manual fires, pushes, and what a tick had no room for. */
export async function claimWaiting(db: Db, dispatcher: Dispatcher): Promise<number> {
  const { batch, sleepMs } = await db.transaction(async (tx) => {
    const batch = dispatcher.newBatch(QUEUE_DEPTH)
    const isDue = ({ dueAt }: Pick<Entry, 'dueAt'>) => dueAt !== null && dueAt <= tx.now
    const waiting = await findWaitingEntries(tx, dispatcher.gates.full(), BATCH_SIZE)
    const [first] = waiting
    if (!first || !isDue(first)) return { batch, sleepMs: Math.min(+(first?.dueAt ?? Infinity) - +tx.now, POLL_MS) }

    const admitted = waiting.filter((entry) => isDue(entry) && batch.admit(entry))
    const portion = await limitBySize(tx, admitted)
    const { works, pushes } = await lockOpenWork(tx, portion, (entry) => !entry.ownerId && isDue(entry), true)
    const changes = new Changes(tx.now)
    for (const work of await withoutRevoked(tx, changes, works)) {
      if (!abandonRetry(changes, work)) dispatcher.claim(changes, batch, work)
    }
    for (const entry of pushes) {
      ownEntry(changes, entry, db.nodeId)
      batch.add(dispatcher.outgoing.packPush(entry))
    }
    await apply(tx, changes)
    return { batch, sleepMs: works.length + pushes.length > 0 ? 0 : CONTENDED_MS }
  })
  dispatcher.launch(batch)
  return sleepMs
}
