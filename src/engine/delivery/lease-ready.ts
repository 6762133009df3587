import type { Db } from '../../db/db.ts'
import type { Task } from '../../domain/model.ts'
import { abandonRetry } from '../../domain/task/delivery.ts'
import { SECOND } from '../../domain/time.ts'
import { change } from '../../store/change.ts'
import { findReadyTasks } from '../../store/task/tasks.ts'
import { lockTaskWork, withoutRevoked } from '../../store/task/work.ts'
import type { Dispatcher } from './dispatcher.ts'

const POLL_MS = 5 * SECOND
const CONTENDED_MS = 10
const BATCH_SIZE = 500
/** Enough to keep a fast lane busy between batches, and little to give back if the lane turns out dead. */
const QUEUE_DEPTH = 16

/** Leases the tasks that are ready: retries, workflow steps, manual fires, pushes, and what a tick had no room for. */
export async function leaseReadyTasks(db: Db, dispatcher: Dispatcher): Promise<number> {
  const { batch, sleepMs } = await change(db, 'lease', async (tx) => {
    const batch = dispatcher.newBatch(QUEUE_DEPTH)
    const isDue = ({ dueAt }: Pick<Task, 'dueAt'>) => dueAt !== null && dueAt <= tx.now
    const ready = await findReadyTasks(tx, dispatcher.gates.full(), BATCH_SIZE)
    const [first] = ready
    if (!first || !isDue(first)) return { batch, sleepMs: Math.min(+(first?.dueAt ?? Infinity) - +tx.now, POLL_MS) }

    const admitted = ready.filter((task) => isDue(task) && batch.admit(task))
    const isStillDue = (task: Task) => task.state === 'READY' && isDue(task)
    const { works } = await lockTaskWork(tx, admitted, isStillDue, { skipLocked: true })
    for (const work of await withoutRevoked(tx, tx.changes, works)) {
      if (!abandonRetry(tx.changes, work)) dispatcher.lease(tx.changes, batch, work)
    }
    return { batch, sleepMs: works.length > 0 ? 0 : CONTENDED_MS }
  })
  dispatcher.launch(batch)
  return sleepMs
}
