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

/** Applies the missed policy to the occurrences from `first` to `now`. */
export function owedFires(job: Job, first: number, now: number): Owed[] {
  const [owed, served] = [byPolicy(job, first, now), +(job.lastScheduledFor ?? -Infinity)]
  if (first > served) return owed
  // The clock has jumped back, and what comes round again has been accounted for already.
  const unserved = (before: number) => (before > served + 1 ? timelineOfJob(job).count(served, before - 1) : 0)
  return owed.map((fire) => ({ ...fire, others: Math.min(fire.others, unserved(fire.at)) }))
}
