import type { Changes } from '../changes.ts'
import { isLoss, succeeded } from '../fire/results.ts'
import { newId } from '../ids.ts'
import { noStreak, pauseJob, TOO_MANY_LOSSES } from '../job/lifecycle.ts'
import { isEnabled } from '../job/status.ts'
import type { Fire, Job, NotificationKind, Result, Work } from '../model.ts'
import { plural, SECOND, spanInWords } from '../time.ts'
import { explain } from './explanations.ts'

export function notify(
  changes: Changes,
  { job, fire }: { job: Job; fire?: Fire },
  kind: NotificationKind,
  sentence: string,
) {
  const id = newId('Notification')
  changes.notifications.push({
    id,
    kind,
    cronJobId: fire?.cronJobId ?? job.id,
    lineageId: job.lineageId,
    tenantId: job.tenantId,
    fireId: fire?.id ?? null,
    summary: `${job.name}: ${sentence}.`,
    createdAt: changes.now,
  })
  changes.emit(job, ['notification', id, job.lineageId])
}

/** Counts how a fire or its linked run ended towards the job's streak, and tells the operator what they should know. */
export function countResult(changes: Changes, work: Work, result: Result): void {
  const { job, fire } = work
  // A backfill reports its losses together.
  if (fire.backfillId) return
  const lost = isLoss(result)
  if (lost || (result.status === 'SKIPPED' && result.reason !== 'CANCELLED')) {
    const subject = `the ${fire.manual ? 'manual ' : ''}fire for ${fire.scheduledFor.toISOString()}`
    notify(changes, work, lost ? 'LOSS' : 'SKIP', `${subject} ${explain(result).happened}`)
  }
  if (succeeded(result)) job.failing = false
  if (fire.manual) return
  if (succeeded(result)) {
    const losses = job.consecutiveLosses
    if (losses > 0) notify(changes, work, 'RECOVERY', `succeeded again after ${plural(losses, 'loss', 'losses')}`)
    Object.assign(job, noStreak)
    return
  }
  if (result.status === 'SKIPPED') job.consecutiveSkips++
  else if (lost) job.consecutiveFailures++
  if (lost) {
    job.failing = true
    if (++job.consecutiveLosses === 1) job.firstLossAt = changes.now
  }
}

/** Pauses the job if its streak of losses is both long and old enough. */
export function pauseIfHopeless(changes: Changes, { job }: Work): void {
  const { pauseAfterLosses, pauseAfterSeconds } = job.policy
  if (!isEnabled(job) || !job.firstLossAt || pauseAfterLosses === 0) return
  const age = Math.max(0, +changes.now - +job.firstLossAt)
  if (job.consecutiveLosses < pauseAfterLosses || age < pauseAfterSeconds * SECOND) return
  const losses = plural(job.consecutiveLosses, 'loss', 'losses')
  pauseAutomatically(changes, job, TOO_MANY_LOSSES, `after ${losses} in ${spanInWords(age)}`)
}

export function pauseAutomatically(changes: Changes, job: Job, reason: string, why: string): void {
  pauseJob(changes, job, { reason })
  notify(changes, { job }, 'AUTO_PAUSE', `paused ${why}. Fix the cause, then resume it`)
}
