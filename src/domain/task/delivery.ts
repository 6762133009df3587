import { noteTrouble, TROUBLE_AFTER } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { moveFire } from '../fire/fire.ts'
import { skipped, unknown } from '../fire/results.ts'
import { finishWork, isUnstarted, stopWork } from '../fire/stop.ts'
import { isEnabled } from '../job/status.ts'
import type { Target } from '../job/target.ts'
import { jitterMs, nextDueAt } from '../job/timing.ts'
import type { Entry, OpenWork, Result, Work } from '../model.ts'
import { later, MINUTE, SECOND } from '../time.ts'
import { noteRunChange, openStep } from '../workflow/run.ts'
import type { Attempt } from './attempt.ts'

const MAX_BACKOFF_MS = 5 * MINUTE

/** The target of what is open: the fire's, or that of its run's current step. */
export const openTarget = ({ source, run }: Work): Target => (run ? openStep(run).target : source.target)

/** Copies the entry's progress to what clients read: the fire, or its run's current step. */
function showProgress(changes: Changes, { fire, run, entry }: OpenWork, lastError?: string): void {
  const shown = run ? openStep(run) : fire
  shown.attempts = entry.attempts
  shown.lastError = lastError ?? shown.lastError
  if (run) noteRunChange(changes, run)
  else changes.fires.change(fire)
}

function markStarted({ fire, run }: Work, at: Date | null): void {
  if (run) openStep(run).startedAt = at && +at
  else fire.startedAt = at
}

export function ownEntry(changes: Changes, entry: Entry, nodeId: string): void {
  entry.ownerId = nodeId
  entry.attempts++
  changes.outbox.change(entry)
}

export function releaseEntry(changes: Changes, entry: Entry, dueAt: Date): void {
  entry.ownerId = null
  entry.dueAt = dueAt
  changes.outbox.change(entry)
}

export function beginAttempt(changes: Changes, work: OpenWork, nodeId: string): void {
  ownEntry(changes, work.entry, nodeId)
  if (work.entry.attempts === 1) markStarted(work, changes.now)
  if (openTarget(work).kind === 'ACTION' && !work.run) work.fire.heartbeatAt = changes.now
  showProgress(changes, work)
  if (work.run) work.run.status = 'RUNNING'
  else moveFire(changes, work.fire, 'RUNNING')
}

/** The occurrence that ends a delivery's tries: one served since it began, or else the one that the job now waits for. */
export function retryDeadline({ job, entry: { giveUpAt } }: OpenWork): Date | null {
  const wasServed = giveUpAt && job.lastScheduledFor && later(job.lastScheduledFor, jitterMs(job)) >= giveUpAt
  return wasServed ? giveUpAt : nextDueAt(job)
}

/** When to try again, or null if there are no more tries or `deadline` would have come by then. */
export function retryTime(entry: Entry, attempt: Attempt, now: Date, deadline: Date | null = null): Date | null {
  if (attempt.kind !== 'retry' || entry.attempts >= entry.maxAttempts) return null
  const backoff = Math.max(SECOND * 2 ** (entry.attempts - 1), attempt.retryAfterMs ?? 0)
  const at = later(now, Math.min(backoff, MAX_BACKOFF_MS))
  return deadline && at >= deadline ? null : at
}

function resultOf(attempt: Attempt): Result {
  if (attempt.kind === 'success') {
    return { status: 'SUCCESS', source: 'SYSTEM', summary: attempt.summary || undefined, output: attempt.output }
  }
  const { error: summary, detail, output } = attempt
  if (attempt.kind === 'unavailable') return skipped('TARGET_UNAVAILABLE', summary)
  if (attempt.kind === 'invalid') return { ...skipped('INVALID_INPUT', summary), detail }
  if (attempt.kind === 'timeout')
    return { status: 'TIMEOUT', source: 'SYSTEM', reason: 'TIMEOUT', summary, detail, output }
  const failure = { source: 'SYSTEM', reason: 'TARGET_ERROR', summary, detail, output } as const
  if (attempt.kind === 'unknown') return { status: 'UNKNOWN', ...failure }
  return { status: 'FAILED', ...failure, ...(attempt.kind === 'redirected' && { redirected: true }) }
}

export interface Tried {
  attempt: Attempt
  startedAt: Date
  endedAt: Date
}

export function endAttempt(changes: Changes, work: OpenWork, { attempt, startedAt, endedAt }: Tried): void {
  // A claim may wait a moment for its turn; lateness counts to the real send.
  if (work.entry.attempts === 1) markStarted(work, startedAt)
  showProgress(changes, work, attempt.kind === 'success' ? undefined : attempt.error)
  const retryAt = retryTime(work.entry, attempt, endedAt, retryDeadline(work))
  if (!retryAt) finishWork(changes, work, resultOf(attempt), endedAt)
  else {
    releaseEntry(changes, work.entry, retryAt)
    if (work.entry.attempts >= TROUBLE_AFTER) noteTrouble(changes, work.job, work.fire.id)
  }
}

/** Gives up on a delivery that waits for another try, if the job's next occurrence is due. */
export function abandonRetry(changes: Changes, work: OpenWork): boolean {
  const { ownerId, dueAt } = work.entry
  const deadline = retryDeadline(work)
  const error = (work.run ? openStep(work.run) : work.fire).lastError
  if (!error || ownerId || !dueAt || !deadline || deadline > changes.now) return false
  // One that became due after its deadline was recovered from a crash, and is still owed.
  if (dueAt >= deadline && dueAt <= changes.now) return false
  finishWork(changes, work, resultOf({ kind: 'retry', error }))
  return true
}

/** Ends a fire that still waits, for a worker or a try, though the agent that made its job has been revoked. */
export function endIfRevoked(changes: Changes, work: OpenWork, revoked: ReadonlySet<string>): boolean {
  if (work.run || work.entry.workerName || !revoked.has(work.source.ownerId)) return false
  finishWork(changes, work, { ...skipped('PERMISSION'), ...(work.entry.attempts > 0 && { status: 'FAILED' }) })
  return true
}

/** Undoes a claim that was never sent. If the job was paused or cancelled meanwhile, it never will be. */
export function returnUnsent(changes: Changes, work: OpenWork): void {
  const { job, entry } = work
  entry.attempts--
  if (entry.attempts === 0) markStarted(work, null)
  showProgress(changes, work)
  releaseEntry(changes, entry, entry.dueAt ?? changes.now)
  if (!isEnabled(job) && isUnstarted(work)) stopWork(changes, work)
}

/** Takes a delivery from a node that is gone, which may or may not have sent it. */
export function recoverDelivery(changes: Changes, work: OpenWork, safeToRepeat: boolean): void {
  const { entry } = work
  if (!safeToRepeat || entry.attempts >= entry.maxAttempts) {
    finishWork(changes, work, unknown('OWNER_LOST'))
    return
  }
  releaseEntry(changes, entry, changes.now)
}
