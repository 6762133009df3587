import type { Changes } from '../changes.ts'
import { isByHand, isLoss, succeeded } from '../fire/results.ts'
import { noStreak, pauseJob, TOO_MANY_LOSSES } from '../job/lifecycle.ts'
import { isEnabled } from '../job/status.ts'
import type { Job, Result, Work } from '../model.ts'
import { plural, SECOND, spanInWords } from '../time.ts'
import { explain } from './explanations.ts'
import { openIncidentOf, predatesRecovery, raiseIncident, recoverIncident } from './incident.ts'
import { nameOfFire, notify } from './notify.ts'

/** Counts how a fire or its linked run ended towards the job's streak, and tells the operator what they should know. */
export function countResult(changes: Changes, work: Work, result: Result): void {
  const { job, fire } = work
  // A backfill reports its losses together.
  if (fire.backfillId) return
  const lost = isLoss(result)
  const hadIncident = job.incident !== null
  const isOver = lost && predatesRecovery(work, result)
  if (lost && !isOver && !isByHand(fire)) job.failing = true
  if (lost || (result.status === 'SKIPPED' && result.reason !== 'CANCELLED')) {
    const explanation = explain(result)
    const isKnown = openIncidentOf(job, changes.now)?.kind === 'LOSS'
    const inIncident =
      isOver || (lost && (isByHand(fire) ? isKnown : raiseIncident(changes, work, 'LOSS', explanation)))
    notify(changes, work, lost ? 'LOSS' : 'SKIP', `${nameOfFire(fire)} ${explanation.happened}`, inIncident)
  }
  if (succeeded(result)) {
    job.failing = false
    recoverIncident(changes, job)
  }
  if (fire.manual) return
  if (succeeded(result)) {
    const losses = job.consecutiveLosses
    if (losses > 0) {
      const sentence = `succeeded again after ${plural(losses, 'loss', 'losses')}`
      notify(changes, work, 'RECOVERY', sentence, hadIncident)
    }
    Object.assign(job, noStreak)
    return
  }
  if (result.status === 'SKIPPED') job.consecutiveSkips++
  else if (lost) job.consecutiveFailures++
  if (lost && ++job.consecutiveLosses === 1) job.firstLossAt = changes.now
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
  const trouble = { happened: 'could not be made', hint: "Read the server's log, then update the job and resume it." }
  if (!openIncidentOf(job, changes.now)) raiseIncident(changes, { job }, 'LOSS', trouble)
  notify(changes, { job }, 'AUTO_PAUSE', `paused ${why}. Fix the cause, then resume it`)
}
