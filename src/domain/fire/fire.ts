import { clearTrouble } from '../alert/attention.ts'
import { explain } from '../alert/explanations.ts'
import { raiseIncident } from '../alert/incident.ts'
import { watchRun } from '../alert/overrun.ts'
import { countResult, pauseIfHopeless } from '../alert/streak.ts'
import type { Changes } from '../changes.ts'
import { manualFireId, scheduledFireId } from '../ids.ts'
import { isEnabled, isLive } from '../job/status.ts'
import { timelineOfJob } from '../job/timeline.ts'
import { endJob, jitterMs, nextFireAfter, settleJob } from '../job/timing.ts'
import type { Fire, FireStatus, Job, JobVersion, Result, Work } from '../model.ts'
import { END_OF_TIME } from '../schedule/index.ts'
import { dequeue } from '../task/task.ts'
import { later } from '../time.ts'
import { isLoss, succeeded } from './results.ts'

function addFire(
  changes: Changes,
  job: Job,
  id: string,
  scheduledFor: Date,
  dueAt: Date,
  source: JobVersion = job,
): Work {
  changes.touch(job)
  job.fireCount++
  const fire = changes.fires.add({
    id,
    cronJobId: source.id,
    lineageId: job.lineageId,
    tenantId: job.tenantId,
    scheduledFor,
    dueAt,
    manual: false,
    retryOfId: null,
    retriedById: null,
    backfillId: null,
    deliveryId: null,
    missedOccurrences: 0,
    status: 'PENDING',
    deliveryStatus: 'PENDING',
    attempts: 0,
    lastError: null,
    resultStatus: null,
    result: null,
    lateResult: null,
    messageId: null,
    workflowRunId: null,
    claimHash: null,
    workerName: null,
    fingerprint: null,
    lateRun: null,
    progressNote: null,
    createdAt: changes.now,
    startedAt: null,
    retriedAt: null,
    deliveredAt: null,
    heartbeatAt: null,
    progressAt: null,
    finishedAt: null,
    calls: null,
  })
  changes.announceNew(fire)
  watchRun(changes, fire, source.policy)
  return { job, source, fire, run: null, steps: [], step: null, task: null }
}

export function addScheduledFire(
  changes: Changes,
  job: Job,
  scheduledFor: Date,
  missedOccurrences: number,
  source?: JobVersion,
): Work {
  const id = scheduledFireId(job.lineageId, scheduledFor)
  const work = addFire(changes, job, id, scheduledFor, later(scheduledFor, jitterMs(job)), source)
  work.fire.missedOccurrences = missedOccurrences
  job.runCount++
  job.openFires++
  return work
}

/** A fire by hand: for now, or to make up for `lost`. */
export function addManualFire(changes: Changes, job: Job, lost?: Fire): Work {
  const scheduledFor = lost?.scheduledFor ?? changes.now
  const work = addFire(changes, job, manualFireId(job.lineageId, scheduledFor), scheduledFor, changes.now)
  work.fire.manual = true
  job.openManualFires++
  if (lost) {
    Object.assign(work.fire, { retryOfId: lost.id, deliveryId: lost.deliveryId ?? lost.id })
    changes.fires.change(Object.assign(lost, { retriedById: work.fire.id }))
  }
  return work
}

/** A manual fire that is in none of its job's counts of open work, so that no occurrence waits for it. */
export function addBackfillFire(changes: Changes, job: Job, backfillId: string, scheduledFor: Date): Work {
  const work = addFire(changes, job, manualFireId(job.lineageId, scheduledFor), scheduledFor, changes.now)
  Object.assign(work.fire, { manual: true, backfillId })
  return work
}

export function moveFire(changes: Changes, fire: Fire, to: FireStatus): void {
  changes.fires.change(fire)
  if (fire.status === to) return
  const from = fire.status
  fire.status = to
  changes.announceMove(fire, from)
}

export function markDelivered(fire: Fire, now: Date): void {
  fire.deliveryStatus = 'DELIVERED'
  fire.startedAt ??= now
  fire.deliveredAt = now
  fire.attempts ||= 1
}

/** A once job ends with its fire. `result` is null for a hand-off. */
function settleOnceJob(changes: Changes, { job, fire }: Work, result: Result | null): void {
  if (!isLive(job) || job.schedule.kind !== 'once') return
  // A shift may have moved it.
  const occurrence = job.except && timelineOfJob(job).next(0, END_OF_TIME)
  if (fire.cronJobId !== job.id && (occurrence ?? job.schedule.runAt) !== +fire.scheduledFor) return
  if (!result || succeeded(result)) endJob(changes, job, 'COMPLETED')
  else if (isEnabled(job) && result.reason !== 'SCHEDULE_EXHAUSTED') {
    endJob(changes, job, 'FAILED')
    // No later occurrence makes up for one that was missed.
    if (result.reason !== 'MISSED' || result.call) return
    job.failing = true
    raiseIncident(changes, { job, fire }, 'LOSS', explain(result))
  }
}

export function closeManualFire(changes: Changes, { job, fire }: Work): void {
  if (fire.backfillId) changes.freedBackfills.add(fire.backfillId)
  else job.openManualFires--
  settleJob(changes, job)
}

function closeFire(changes: Changes, work: Work, result: Result | null): void {
  const { job, fire } = work
  changes.touch(job)
  changes.ended.fires.push(fire)
  if (result) changes.ended.work.push(work)
  dequeue(changes, work)
  moveFire(changes, fire, result ? 'FINISHED' : 'HANDED_OFF')
  if (result) countResult(changes, work, result)
  clearTrouble(changes, work)
  if (fire.manual) {
    if (result) closeManualFire(changes, work)
    return
  }
  job.openFires--
  if (job.catchUpThrough && fire.scheduledFor >= job.catchUpThrough) job.catchUpThrough = null
  if (result?.status === 'SKIPPED') {
    job.runCount--
    // The skip may have freed the last run under maxRuns.
    if (isEnabled(job)) job.nextFireAt ??= nextFireAfter(job, changes.now)
  }
  settleOnceJob(changes, work, result)
  settleJob(changes, job)
  if (result && isLoss(result)) pauseIfHopeless(changes, work)
}

export function finishFire(changes: Changes, work: Work, result: Result, at = changes.now): void {
  const { job, fire } = work
  fire.result = result
  fire.resultStatus = result.status
  fire.finishedAt = at
  if (succeeded(result) && !fire.backfillId) job.lastSuccessId = fire.id
  if (fire.deliveryStatus === 'PENDING') {
    if (succeeded(result)) markDelivered(fire, at)
    else fire.deliveryStatus = result.status === 'SKIPPED' ? 'SKIPPED' : 'FAILED'
  }
  closeFire(changes, work, result)
}

export function handOffFire(changes: Changes, work: Work): void {
  markDelivered(work.fire, changes.now)
  closeFire(changes, work, null)
}
