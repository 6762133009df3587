import type { Changes } from '../changes.ts'
import { RUNS_ELSEWHERE, STILL_FIRING } from '../job/status.ts'
import type { OpenWork, Result, Work } from '../model.ts'
import type { UserError } from '../refusal.ts'
import { endLateRun } from '../task/late-run.ts'
import { progressOf } from '../task/task.ts'
import { endTry } from '../task/tries.ts'
import { obstacleToResume } from '../workflow/resume.ts'
import { finishStep } from '../workflow/run.ts'
import { finishFire } from './fire.ts'
import { isAtWork, isOpen, skipped, succeeded, unknown } from './results.ts'

/** Ends what is open: a fire, a step, or work that goes on after its timeout. */
export function finishWork(changes: Changes, work: Work, result: Result, at = changes.now): void {
  const isTrying = work.task?.state === 'SENDING' || work.task?.state === 'CLAIMED'
  if (isTrying && !progressOf(work).result) endTry(changes, work, result, at)
  if (progressOf(work).result) endLateRun(changes, work, result)
  else if (work.step) finishStep(changes, work, result, at)
  else finishFire(changes, work, result, at)
}

/** Ends the work at once. Whoever is running it learns so from a hint or from its next heartbeat. */
export function stopWork(changes: Changes, work: OpenWork, how: Pick<Result, 'replaced'> = {}): void {
  if (work.task.state === 'SENDING') changes.hints.add('halt')
  finishWork(changes, work, { ...(work.task.attempts === 0 ? skipped : unknown)('CANCELLED'), ...how })
}

/** What a pause or cancel calls off: scheduled fires that nobody has tried yet. */
export const isUnstarted = ({ fire, task, step }: OpenWork): boolean => !fire.manual && !step && task.attempts === 0

export const fireActions = ['STOP', 'RETRY', 'RESUME'] as const

export type FireAction = (typeof fireActions)[number]

/** It is between tries with the settings that its job had before an edit. A retry may take its place. */
export const retriesOldSettings = ({ job, fire }: Pick<Work, 'job' | 'fire'>): boolean =>
  isOpen(fire) &&
  fire.lastError !== null &&
  !fire.claimHash &&
  !fire.calls?.accepted &&
  !fire.backfillId &&
  fire.cronJobId !== job.currentJobId

/** Why the fire's state rules the action out, if it does. `job` is the newest of its lineage. */
export function obstacleToFire(
  action: FireAction,
  { job, fire, run, steps }: Pick<Work, 'job' | 'fire' | 'run' | 'steps'>,
): Pick<UserError, 'code' | 'message'> | null {
  const open = isAtWork({ fire, run, steps })
  const invalid = (message: string) => ({ code: 'INVALID_INPUT' as const, message })
  if (action === 'STOP') return open ? null : invalid(`This ${run ? 'run' : 'fire'} has already ended.`)
  if (job.target.kind === 'PING') return RUNS_ELSEWHERE
  const givesWay = action === 'RETRY' && retriesOldSettings({ job, fire })
  if (open && !givesWay) return invalid('This fire is still open. Wait for it to end, or stop it.')
  if (run?.status === 'SUCCEEDED' || (fire.result && succeeded(fire.result))) {
    return invalid('This fire succeeded, so there is nothing to make up for. To repeat the work, run the job now.')
  }
  if (fire.lateResult && succeeded(fire.lateResult)) {
    return invalid('Its agent reported late that it succeeded, so there is nothing to make up for.')
  }
  if (job.state === 'CANCELLED') return { code: 'JOB_TERMINAL', message: 'Its job has been cancelled.' }
  if (fire.retriedById)
    return invalid(`This fire has been retried as ${fire.retriedById}. Retry that one if it was lost too.`)
  if (action === 'RESUME') return obstacleToResume(job, run)
  return job.openManualFires > (givesWay && fire.manual ? 1 : 0) && job.policy.overlap !== 'ALLOW' ? STILL_FIRING : null
}
