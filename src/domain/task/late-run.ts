// A timeout for silence says that we do not know, not that the work must end. The fire keeps that result, while the
// work may go on and report late.
import { clearTrouble } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { succeeded } from '../fire/results.ts'
import { holdFire } from '../fire/start.ts'
import { settleJob } from '../job/timing.ts'
import type { Fire, OpenWork, Result, Work } from '../model.ts'
import { dequeue, enqueue } from './task.ts'

export const mayRunLate = ({ result, lateRun, lateResult }: Fire): boolean =>
  result?.silent === true && lateRun !== 'ENDED' && !lateResult

/** The worker is heard from again, so its work counts for overlap. `waiting` are the job's unclaimed fires. */
export function resumeLateRun(changes: Changes, work: Work, waiting: OpenWork[]): void {
  const { job, fire, source } = work
  if (!('agentId' in source.target)) return
  changes.touch(job)
  job.openLateRuns++
  fire.lateRun = 'RUNNING'
  const { workerName, fingerprint } = fire
  const claim = { agentId: source.target.agentId, workerName, fingerprint, attempts: 1 }
  Object.assign(enqueue(changes, work, fire.id, source.target), { ...claim, dueAt: null, checkAt: changes.now })
  changes.hints.add('checks')
  for (const next of job.policy.overlap === 'ALLOW' ? [] : waiting) {
    clearTrouble(changes, next)
    dequeue(changes, next)
    holdFire(changes, next)
  }
  settleJob(changes, job)
}

/** Ends the work's hold on its job. After more silence it may be heard from yet again; after any other end, not. */
export function endLateRun(changes: Changes, work: Work, { silent }: Result): void {
  const { job, fire } = work
  changes.touch(job)
  if (fire.lateRun === 'RUNNING') job.openLateRuns--
  changes.fires.change(Object.assign(fire, { lateRun: silent ? null : 'ENDED' }))
  dequeue(changes, work)
  clearTrouble(changes, work)
  settleJob(changes, job)
}

export function recordLateResult(changes: Changes, work: Work, result: Result): void {
  const { job, fire } = work
  endLateRun(changes, work, result)
  fire.lateResult = result
  changes.events.push(['fire', fire.id, fire.lineageId, fire.status, fire.status, fire.resultStatus])
  const wasOnlyLoss = job.consecutiveLosses === 1 && +(job.firstLossAt ?? 0) === +(fire.finishedAt ?? 0)
  if (succeeded(result) && wasOnlyLoss) job.failing = false
}
