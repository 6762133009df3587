// When a failed try is repeated, and when it is given up.
import { shareOf } from '../ids.ts'
import { jitterMs, nextDueAt } from '../job/timing.ts'
import type { Task, TaskWork } from '../model.ts'
import { later, MINUTE, SECOND } from '../time.ts'
import { hasJob, leaseKey } from './task.ts'

const MAX_BACKOFF_MS = 5 * MINUTE

/** How much longer than its least a wait may be, so that tries that failed together do not return together. */
const JITTER = 0.5
const MAX_JITTER_MS = 30 * SECOND

const leastBackoffMs = ({ attempts }: Task, retryAfterMs = 0) =>
  Math.min(Math.max(SECOND * 2 ** (attempts - 1), retryAfterMs), MAX_BACKOFF_MS)

/** The occurrence that ends a task's tries: one served since it began, or else the one that the job now waits for. */
function deadlineOf(work: TaskWork): Date | null {
  // No later occurrence makes up for a backfill's.
  if (!hasJob(work) || work.fire.backfillId) return null
  const { job, task } = work
  const wasServed = task.giveUpAt && job.lastScheduledFor && later(job.lastScheduledFor, jitterMs(job)) >= task.giveUpAt
  return wasServed ? task.giveUpAt : nextDueAt(job)
}

/** When to try again after a failure, or null if there are no more tries or the next occurrence would be due by then. */
export function retryTime(work: TaskWork, failedAt: Date, retryAfterMs?: number): Date | null {
  if (work.task.attempts >= work.task.maxAttempts) return null
  const least = leastBackoffMs(work.task, retryAfterMs)
  const spare = +(deadlineOf(work) ?? Infinity) - +failedAt - least
  if (spare <= 0) return null
  // Jitter never costs a try: it takes at most half of the time that is left.
  const jitter = Math.min(JITTER * leastBackoffMs(work.task), MAX_JITTER_MS, spare / 2) * shareOf(leaseKey(work.task))
  return later(failedAt, least + Math.floor(jitter))
}

/** The next occurrence counts only for retries, or jobs that fire every second could never keep a connection. */
export function isLastTry(work: TaskWork): boolean {
  const { attempts, maxAttempts, dueAt } = work.task
  return attempts === 1 || !dueAt ? attempts >= maxAttempts : retryTime(work, dueAt) === null
}

/** Whether a task that waits for another try has been overtaken by its job's next occurrence. */
export function isOvertaken(work: TaskWork, now: Date): boolean {
  const { state, dueAt } = work.task
  const deadline = state === 'READY' && deadlineOf(work)
  if (!dueAt || !deadline || deadline > now) return false
  // One that became due after its deadline was recovered from a crash, and is still owed.
  return dueAt < deadline || dueAt > now
}
