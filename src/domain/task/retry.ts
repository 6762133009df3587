// When a failed try is repeated, and when it is given up.
import { shareOf } from '../ids.ts'
import { jitterMs, nextDueAt } from '../job/timing.ts'
import type { TaskWork } from '../model.ts'
import { later, SECOND } from '../time.ts'
import { hasJob, leaseKey, policyOf } from './task.ts'

const PUSH_POLICY = { retryDelaySeconds: 1, maxRetryDelaySeconds: 300 }

/** How much longer than its least a wait may be, so that tries that failed together do not return together. */
const JITTER = 0.5
const MAX_JITTER_MS = 30 * SECOND

function leastBackoffMs(work: TaskWork, retryAfterMs = 0): number {
  const { retryDelaySeconds: first, maxRetryDelaySeconds: most } = hasJob(work) ? policyOf(work) : PUSH_POLICY
  const doubled = first * SECOND * 2 ** (work.task.attempts - 1)
  return Math.min(Math.max(doubled, retryAfterMs), Math.max(first, most) * SECOND)
}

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
  // A worker is the job's own code, so the wait that it asks for holds as it is. A receiver's is bounded by the policy.
  const asked = work.task.agentId ? retryAfterMs : undefined
  const least = asked ?? leastBackoffMs(work, retryAfterMs)
  const spare = +(deadlineOf(work) ?? Infinity) - +failedAt - least
  if (spare <= 0) return null
  if (asked !== undefined) return later(failedAt, asked)
  // Jitter never costs a try: it takes at most half of the time that is left.
  const jitter = Math.min(JITTER * leastBackoffMs(work), MAX_JITTER_MS, spare / 2) * shareOf(leaseKey(work.task))
  return later(failedAt, least + Math.floor(jitter))
}

/** The next occurrence counts only for retries, or jobs that fire every second could never keep a connection. */
export function isLastTry(work: TaskWork): boolean {
  const { attempts, maxAttempts, dueAt } = work.task
  return attempts === 1 || !dueAt ? attempts >= maxAttempts : retryTime(work, dueAt) === null
}

/** Whether a task that waits for another try has been overtaken by its job's next occurrence. */
export function isOvertaken(work: TaskWork, now: Date): boolean {
  const { state, dueAt, attempts } = work.task
  const waits = state === 'READY' || (attempts > 0 && (state === 'WAITING' || state === 'OFFERED'))
  const deadline = waits && deadlineOf(work)
  if (!dueAt || !deadline || deadline > now) return false
  // One that became due after its deadline was recovered from a crash, and is still owed.
  return dueAt < deadline || dueAt > now
}
