import type { Db } from '../../db/db.ts'
import type { Task } from '../../domain/model.ts'
import { recoverDelivery } from '../../domain/task/delivery.ts'
import { leaseKey } from '../../domain/task/task.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import { change } from '../../store/change.ts'
import { findLeasedTasks, findOrphanedTasks, type LeasedTask } from '../../store/task/tasks.ts'
import { lockTaskWork } from '../../store/task/work.ts'
import type { Dispatcher } from './dispatcher.ts'

const POLL_MS = 10 * SECOND
const BATCH_SIZE = 500
/** How long a lease may be in the database before this node has it in hand. */
const IN_TRANSIT_MS = 2 * SECOND

/** Recovers the first of `lost`, as many as it can at once, and returns their number. */
function recover(db: Db, dispatcher: Dispatcher, lost: LeasedTask[]): Promise<number> {
  const holders = new Map(lost.map((task) => [leaseKey(task), task.leasedTo]))
  return change(db, 'recover', async (tx) => {
    const isStillLost = (task: Task) => holders.get(leaseKey(task)) === task.leasedTo
    const { works, taken } = await lockTaskWork(tx, lost.slice(0, BATCH_SIZE), isStillLost)
    for (const work of works) recoverDelivery(tx.changes, work, dispatcher.outgoing.isSafeToRepeat(work))
    return taken
  })
}

/** Takes over the deliveries of nodes that are gone. */
export async function recoverOrphans(db: Db, dispatcher: Dispatcher): Promise<number> {
  const orphans = await db.transaction((tx) => findOrphanedTasks(tx, BATCH_SIZE))
  if (orphans.length === 0) return POLL_MS
  await recover(db, dispatcher, orphans)
  return 0
}

/**
 * Makes the step that compares the leases in this node's hands with those in the database. They part when a
 * fire is stopped, when a job is paused or firing suspended, after a take-over, and when the reply to a commit was lost.
 */
export function leaseAudit(db: Db, dispatcher: Dispatcher): () => Promise<number> {
  let straySince = new Map<string, number>()
  let isRoutine = true
  let doneAt = performance.now()
  db.hints.on('halt', () => {
    isRoutine = false
  })
  return async () => {
    // In a burst there are very many leases to compare, and a routine look can wait for its end.
    if (isRoutine && dispatcher.gates.waiting > BATCH_SIZE && performance.now() - doneAt < MINUTE) return SECOND
    isRoutine = true
    doneAt = performance.now()
    const before = [...dispatcher.leased.keys()]
    const stored = new Map((await findLeasedTasks(db, db.nodeId)).map((task) => [leaseKey(task), task]))
    dispatcher.abandon(new Set(before.filter((delivery) => !stored.has(leaseKey(delivery)))))
    dispatcher.giveBack((delivery) => {
      const lease = stored.get(leaseKey(delivery))
      return lease !== undefined && (lease.suspended || (lease.halted && delivery.isCancellable))
    })

    for (const delivery of [...before, ...dispatcher.leased.keys()]) stored.delete(leaseKey(delivery))
    const now = performance.now()
    straySince = new Map([...stored.keys()].map((key) => [key, straySince.get(key) ?? now]))
    const lost = [...stored]
      .filter(([key]) => now - (straySince.get(key) ?? now) >= IN_TRANSIT_MS)
      .map(([, task]) => task)
    if (lost.length > 0 && (await recover(db, dispatcher, lost)) < lost.length) return 0
    return straySince.size > lost.length ? IN_TRANSIT_MS : POLL_MS
  }
}
