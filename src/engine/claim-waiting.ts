import type { Db } from '../db/db.ts'
import { Changes } from '../domain/changes.ts'
import { abandonRetry, ownEntry } from '../domain/delivery.ts'
import type { Entry } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import { apply } from '../store/apply.ts'
import { findWaitingEntries } from '../store/outbox.ts'
import { portionOf } from '../store/portion.ts'
import { lockOpenWork, withoutRevoked } from '../store/work.ts'
import type { Dispatcher } from './dispatcher.ts'

const POLL_MS = 5 * SECOND
const CONTENDED_MS = 10
const BATCH_SIZE = 500
/** Enough to keep a fast lane busy between claims, and little to give back if the lane turns out dead. */
const QUEUE_DEPTH = 16

/** Claims what waits in the outbox: retries, workflow steps, manual fires, pushes, and what a tick had no room for. */
export async function claimWaiting(db: Db, dispatcher: Dispatcher): Promise<number> {
  const { intake, sleepMs } = await db.transaction(async (tx) => {
    const intake = dispatcher.intake(QUEUE_DEPTH)
    const isDue = ({ dueAt }: Pick<Entry, 'dueAt'>) => dueAt !== null && dueAt <= tx.now
    const waiting = await findWaitingEntries(tx, dispatcher.gates.full(), BATCH_SIZE)
    const [first] = waiting
    if (!first || !isDue(first)) return { intake, sleepMs: Math.min(+(first?.dueAt ?? Infinity) - +tx.now, POLL_MS) }

    const admitted = waiting.filter((entry) => isDue(entry) && intake.admit(entry))
    const portion = await portionOf(tx, admitted)
    const { works, pushes } = await lockOpenWork(tx, portion, (entry) => !entry.ownerId && isDue(entry), true)
    const changes = new Changes(tx.now)
    for (const work of await withoutRevoked(tx, changes, works)) {
      if (!abandonRetry(changes, work)) dispatcher.claim(changes, intake, work)
    }
    for (const entry of pushes) {
      ownEntry(changes, entry, db.nodeId)
      intake.add(dispatcher.courier.packPush(entry))
    }
    await apply(tx, changes)
    return { intake, sleepMs: works.length + pushes.length > 0 ? 0 : CONTENDED_MS }
  })
  dispatcher.launch(intake)
  return sleepMs
}
