import type { Task } from '../../domain/model.ts'
import { abandonRetry } from '../../domain/task/delivery.ts'
import { SECOND } from '../../domain/time.ts'
import type { Change } from '../../store/change.ts'
import { findNewestDueTasks, findReadyTasks } from '../../store/task/tasks.ts'
import { lockTaskWork, withoutRevoked } from '../../store/task/work.ts'
import { applicantOf } from '../admission/applicant.ts'
import type { Dispatcher, Leases } from './dispatcher.ts'

const POLL_MS = 5 * SECOND
const CONTENDED_MS = 10
const BATCH_SIZE = 500
/** Beside a backlog, so many of the tasks that came due last are looked at too. */
const NEWEST = 50
/** Enough to keep a fast lane busy between batches, and little to give back if the lane turns out dead. */
const QUEUE_DEPTH = 16

async function leaseBatch(tx: Change, leases: Leases, dispatcher: Dispatcher): Promise<number> {
  const isDue = ({ dueAt }: Pick<Task, 'dueAt'>) => dueAt !== null && dueAt <= tx.now
  const full = dispatcher.gates.full()
  const ready = await findReadyTasks(tx, full, BATCH_SIZE)
  const oldest = ready.filter(isDue)
  const newest = full.length > 0 || oldest.length === BATCH_SIZE ? await findNewestDueTasks(tx, NEWEST) : []
  const admitted = [...new Map([...oldest, ...newest].map((task) => [task.id, task])).values()].filter((task) =>
    leases.admit(applicantOf(task)),
  )
  const isStillDue = (task: Task) => task.state === 'READY' && isDue(task)
  const { works } = await lockTaskWork(tx, admitted, isStillDue, { skipLocked: true })
  for (const work of await withoutRevoked(tx, tx.changes, works)) {
    if (!abandonRetry(tx.changes, work)) dispatcher.lease(tx.changes, leases, work, applicantOf(work.task))
  }
  if (works.length > 0) return 0
  return oldest.length > 0 ? CONTENDED_MS : Math.min(+(ready[0]?.dueAt ?? Infinity) - +tx.now, POLL_MS)
}

/** Leases the tasks that are ready: retries, manual fires, pushes, and what an earlier change had no room for. */
export const leaseReadyTasks = (dispatcher: Dispatcher): Promise<number> =>
  dispatcher.change('lease', (tx, leases) => leaseBatch(tx, leases, dispatcher), { depth: QUEUE_DEPTH })
