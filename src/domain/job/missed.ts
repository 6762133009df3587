import type { Job, ResultReason } from '../model.ts'
import { newestBetween } from '../schedule/index.ts'
import { MINUTE } from '../time.ts'
import { timelineOfJob } from './timeline.ts'

export const MISSED_AFTER_MS = MINUTE
export const MAX_CATCH_UP = 1000

export interface Deferred {
  from: number
  count: number
}

/** One fire to make, which also stands for `others` older occurrences. */
export interface Owed {
  at: number
  others: number
  skip?: ResultReason
  catchUp?: boolean
  /** The occurrences before it whose fires are to be made later. */
  deferred?: Deferred
}

function byPolicy(job: Job, first: number, now: number): Owed[] {
  const { policy, expiresAt } = job
  const timeline = timelineOfJob(job)
  const newestOf = (after: number, until: number, skip?: ResultReason): Owed[] => {
    const { count, newest } = newestBetween(timeline, after, until, 1)
    return newest.map((at) => ({ at, others: count - 1, skip }))
  }
  if (expiresAt && now >= +expiresAt) return newestOf(first - 1, +expiresAt - 1, 'SCHEDULE_EXHAUSTED')
  const tooOld = now - MISSED_AFTER_MS - 1
  if (policy.missed === 'SKIP' && first <= tooOld) {
    return [...newestOf(first - 1, tooOld, 'MISSED'), ...newestOf(tooOld, now)]
  }
  if (policy.missed !== 'FIRE_ALL') return newestOf(first - 1, now)
  const { count, newest } = newestBetween(timeline, first - 1, now, MAX_CATCH_UP)
  const catchUp = count > 1 || first <= tooOld
  return newest.map((at, index) => ({ at, others: index === 0 ? count - newest.length : 0, catchUp }))
}

/** Nothing up to here is owed. A replacement that kept its schedule may owe an occurrence from before it was made. */
function settledUntil({ lastScheduledFor, createdAt, schedule, replacesId, changedFields }: Job): number {
  const beganAfresh = schedule.kind !== 'once' && (!replacesId || changedFields.includes('schedule'))
  return Math.max(+(lastScheduledFor ?? 0), beganAfresh ? +createdAt : 0)
}

/**
 * From when occurrences are owed, for a job that waits for `awaited`. After the clock has jumped back, that may be long
 * settled. If the clock then leaps to about where it was, the time in between has not passed, and nothing was missed.
 */
export function owedFrom(job: Job, awaited: number, now: number): number {
  const settled = settledUntil(job)
  const hasReturned = awaited <= settled && settled - now < Math.min(now - awaited, MISSED_AFTER_MS)
  return hasReturned ? settled + 1 : awaited
}

/** Applies the missed policy to the occurrences from `awaited` to `now`. */
export function owedFires(job: Job, awaited: number, now: number): Owed[] {
  const first = owedFrom(job, awaited, now)
  if (first > now) return []
  const [owed, served] = [byPolicy(job, first, now), +(job.lastScheduledFor ?? -Infinity)]
  if (first > served) return owed
  // The clock has jumped back, and what comes round again has been accounted for already.
  const unserved = (before: number) => (before > served + 1 ? timelineOfJob(job).count(served, before - 1) : 0)
  return owed.map((fire) => ({ ...fire, others: Math.min(fire.others, unserved(fire.at)) }))
}
