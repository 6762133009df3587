// A timeout for silence says that we do not know, not that the work must end. The fire keeps that result, while the
// work may go on and report late.

import { clearTrouble } from '../alert/attention.ts'
import { recoverIncident } from '../alert/incident.ts'
import type { Changes } from '../changes.ts'
import { isLoss, succeeded } from '../fire/results.ts'
import { settleJob } from '../job/timing.ts'
import type { OpenWork, Result, Work } from '../model.ts'
import { saveProgress } from './progress.ts'
import { dequeue, enqueue, hold, leaseToWorker, progressOf } from './task.ts'

export function mayRunLate(work: Work): boolean {
  const { result, lateRun, lateResult } = progressOf(work)
  return result?.silent === true && lateRun !== 'ENDED' && !lateResult
}

/** The worker is heard from again, so its work counts for overlap. `waiting` are the job's unclaimed fires. */
export function resumeLateRun(changes: Changes, work: Work, waiting: OpenWork[]): void {
  const { job } = work
  const progress = progressOf(work)
  changes.touch(job)
  progress.lateRun = 'RUNNING'
  leaseToWorker(changes, enqueue(changes, work), progress)
  changes.hints.add('checks')
  if (work.fire.backfillId) return
  job.openLateRuns++
  for (const next of job.policy.overlap === 'ALLOW' ? [] : waiting.filter(({ fire }) => !fire.backfillId)) {
    clearTrouble(changes, next)
    hold(changes, next)
  }
  settleJob(changes, job)
}

/** Ends the work's hold on its job. After more silence it may be heard from yet again; after any other end, not. */
export function endLateRun(changes: Changes, work: Work, { silent }: Result): void {
  const { job } = work
  const progress = progressOf(work)
  changes.touch(job)
  if (work.fire.backfillId) changes.freedBackfills.add(work.fire.backfillId)
  else if (progress.lateRun === 'RUNNING') job.openLateRuns--
  progress.lateRun = silent ? null : 'ENDED'
  saveProgress(changes, work)
  dequeue(changes, work)
  clearTrouble(changes, work)
  settleJob(changes, job)
}

export function recordLateResult(changes: Changes, work: Work, result: Result): void {
  const { job, fire, step } = work
  endLateRun(changes, work, result)
  progressOf(work).lateResult = result
  // The steps after a step that timed out have not run, so its late success mends nothing.
  if (step) return
  changes.announceMove(fire, fire.status)
  const isInStreak =
    !fire.manual &&
    fire.result &&
    isLoss(fire.result) &&
    job.firstLossAt &&
    fire.finishedAt &&
    job.firstLossAt <= fire.finishedAt
  // It was no loss after all, so it must not count towards the automatic pause.
  if (succeeded(result) && isInStreak && job.consecutiveLosses > 0) {
    job.consecutiveLosses--
    job.failing &&= job.consecutiveLosses > 0
    if (!job.failing) recoverIncident(changes, job)
  }
}
