import { endIncident } from '../alert/incident.ts'
import { requireFreeOccurrence } from '../calendar/check.ts'
import type { Changes } from '../changes.ts'
import { shareOf } from '../ids.ts'
import type { Definition, Job, JobState } from '../model.ts'
import { refuse } from '../refusal.ts'
import { endOf, listAfter } from '../schedule/index.ts'
import { dateOrNull, later, SECOND } from '../time.ts'
import { hasWorkUnderWay, isEnabled, isLive } from './status.ts'
import { timelineOfJob } from './timeline.ts'

/** A share of the policy's bound, taken from the random part of the lineage's id. */
export function jitterMs({ lineageId, policy }: Job): number {
  return policy.jitterSeconds === 0 ? 0 : Math.floor(shareOf(lineageId) * policy.jitterSeconds * SECOND)
}

export const runsLeft = (job: Pick<Job, 'maxRuns' | 'runCount'>): number => (job.maxRuns ?? Infinity) - job.runCount

export const hasRunsLeft = (job: Job): boolean => runsLeft(job) > 0

type Timing = Definition & Pick<Job, 'runCount' | 'lastScheduledFor' | 'skips'>

/** The next occurrences that would fire. The last one served is none of them, wherever the clock stands. */
export function upcoming(job: Timing, now: Date, count: number): Date[] {
  const wanted = Math.max(0, Math.min(count, runsLeft(job)))
  const served = +(job.lastScheduledFor ?? 0)
  const times = listAfter(timelineOfJob(job), +now, served > +now ? wanted + 1 : wanted)
  return (served > +now ? times.filter((time) => time !== served).slice(0, wanted) : times)
    .filter((time) => time < +(job.expiresAt ?? Infinity))
    .map((time) => new Date(time))
}

export const nextFireAfter = (job: Timing, now: Date): Date | null => upcoming(job, now, 1)[0] ?? null

export function requireFutureOccurrence(job: Timing, now: Date): void {
  if (nextFireAfter(job, now)) return
  if (runsLeft(job) <= 0) {
    refuse('NO_FUTURE_OCCURRENCE', `The job has already run ${job.runCount} times; maxRuns allows no more.`, [
      'maxRuns',
    ])
  }
  if (nextFireAfter({ ...job, expiresAt: null }, now)) {
    refuse('NO_FUTURE_OCCURRENCE', 'The job expires before its next occurrence.', ['expiresAt'])
  }
  requireFreeOccurrence(job, now)
  refuse('NO_FUTURE_OCCURRENCE', `The schedule has no occurrence after now (${now.toISOString()}).`, ['schedule'])
}

function deadlineOf(job: Job): Date | null {
  const { schedule, expiresAt } = job
  // A calendar may have blocked a job's one occurrence since it was made.
  const end = schedule.kind === 'once' ? job.except && isEnabled(job) && schedule.runAt : endOf(schedule)
  const deadline = Math.min(end || Infinity, +(expiresAt ?? Infinity))
  return dateOrNull(deadline === Infinity ? null : deadline)
}

/** A held fire may start once nothing else of its lineage is under way or, under ALLOW, once a catch-up is over. */
export const hasHeldFireToStart = (job: Job): boolean =>
  job.heldFires > 0 && (!hasWorkUnderWay(job) || (job.policy.overlap === 'ALLOW' && !job.catchUpThrough))

/** When the occurrence that the job waits for is to be served. */
export const nextDueAt = (job: Job): Date | null => job.nextFireAt && later(job.nextFireAt, jitterMs(job))

/** Beside a backlog the scheduler looks first at what came due last, so this keeps a catch-up out of its way. */
const CATCH_UP_BACKDATED_MS = 5 * SECOND
/** Longer notices all count alike. */
const LONG_NOTICE_SECONDS = 60

function dueAtOf(job: Job, now: Date): Date | null {
  if (hasHeldFireToStart(job)) return job.catchUpThrough ? later(now, -CATCH_UP_BACKDATED_MS) : now
  if (!isLive(job) || job.state === 'DRAFT') return null
  if (job.nextFireAt) return nextDueAt(job)
  // With a fire open, its end settles the job.
  const deadline = job.openFires === 0 ? deadlineOf(job) : null
  return job.resumeAt && !(deadline && deadline < job.resumeAt) ? job.resumeAt : deadline
}

export function endJob(changes: Changes, job: Job, state: JobState, reason: string | null = null): void {
  changes.touch(job)
  Object.assign(job, { state, cancellationReason: reason, endedAt: changes.now, nextFireAt: null, resumeAt: null })
  job.version++
  job.dueAt = dueAtOf(job, changes.now)
  changes.jobs.change(job)
  changes.announce(job, job.replacedById ? 'REPLACED' : 'ENDED')
  if (!job.replacedById) endIncident(changes, job, state === 'CANCELLED' ? state : 'ENDED')
}

/** Ends the job if it owes nothing more, and else sets when the scheduler must next look at it. */
export function settleJob(changes: Changes, job: Job): void {
  changes.touch(job)
  if (isLive(job) && job.state !== 'DRAFT' && job.openFires === 0 && changes.serving !== job) {
    const deadline = job.nextFireAt ? null : deadlineOf(job)
    if (!hasRunsLeft(job)) endJob(changes, job, 'COMPLETED')
    else if (deadline && deadline <= changes.now) endJob(changes, job, 'EXPIRED')
  }
  if (!isEnabled(job)) job.nextFireAt = null
  if (!hasWorkUnderWay(job) && changes.serving !== job) job.blockedOccurrences = 0
  const dueAt = dueAtOf(job, changes.now)
  if (dueAt && (!job.dueAt || dueAt < job.dueAt)) changes.hints.add('jobs')
  if (dueAt && +dueAt !== +(job.dueAt ?? 0)) {
    job.noticeSeconds = Math.max(0, Math.min(Math.ceil((+dueAt - +changes.now) / SECOND), LONG_NOTICE_SECONDS))
  }
  job.dueAt = dueAt
}
