// What a backfill would run, worked out for the person who is to approve it.
import { timelineOfJob } from '../job/timeline.ts'
import type { BackfillRequest, BackfillSpan, Job } from '../model.ts'
import { refuse } from '../refusal.ts'
import { type Timeline, withPast } from '../schedule/index.ts'
import { MINUTE, plural } from '../time.ts'

export const MAX_OCCURRENCES = 100_000
/** Fewer than a node has open to one URL, so that a scheduled fire finds a place. */
export const MAX_CONCURRENCY = 50

/** An occurrence that was skipped on request can be made up for, as one of a pause can. */
export const pastOf = (job: Job): Timeline => timelineOfJob({ ...job, schedule: withPast(job.schedule), skips: null })

/** Checks a span, and ends it where the occurrences begin that the scheduler has yet to serve. */
export function checkSpan(job: Job, span: BackfillSpan, now: Date): BackfillSpan {
  const { from, until, concurrency } = span
  if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
    refuse('INVALID_INPUT', `concurrency must be from 1 to ${MAX_CONCURRENCY}.`, ['concurrency'])
  }
  if (from < 0) refuse('INVALID_INPUT', 'from must be in 1970 or later.', ['from'])
  if (from >= until) refuse('INVALID_INPUT', 'from must be before until.', ['from'])
  // The caller's "now" may be a little ahead of ours.
  if (until > +now + MINUTE) refuse('INVALID_INPUT', `until cannot be after now (${now.toISOString()}).`, ['until'])
  return { ...span, until: Math.min(until, +now, +(job.nextFireAt ?? Infinity)) }
}

export function countOccurrences(job: Job, { from, until }: BackfillSpan): number {
  const count = from < until ? pastOf(job).count(from - 1, until - 1) : 0
  if (count === 0) refuse('INVALID_INPUT', 'The job has no past occurrence in this span.', ['from'])
  if (count <= MAX_OCCURRENCES) return count
  const most = MAX_OCCURRENCES.toLocaleString('en-US')
  refuse('INVALID_INPUT', `This span has ${plural(count, 'occurrence')}, and a backfill takes ${most} at most.`, [
    'from',
  ])
}

/** How many occurrences are left to run. A success may be for a time that the schedule does not name. */
export function countToRun(job: Job, occurrences: number, successes: number[]): number {
  const timeline = pastOf(job)
  const left = occurrences - successes.filter((time) => timeline.next(time - 1, time) !== null).length
  if (left > 0) return left
  refuse('INVALID_INPUT', 'Every occurrence in this span has succeeded. Ask for a rerun to run them again.', ['rerun'])
}

export interface Survey {
  request: BackfillRequest
  /** In the span, with those that have succeeded. */
  occurrences: number
  /** Set if retention may have deleted successes in the span: it has kept all from this time on. */
  keptSince: Date | null
}

export function describeBackfill(job: Job, { request, occurrences, keptSince }: Survey, target: string): string {
  const { total, concurrency, rerun } = request
  const [from, until] = [request.from, request.until].map((time) => new Date(time).toISOString())
  const done = occurrences - total
  return [
    `Run ${plural(total, 'occurrence')} of “${job.name}” from ${from} up to ${until}, oldest first and ${concurrency} at a time: ${target}.`,
    rerun && 'Any that have succeeded are run again.',
    done > 0 && `That leaves out ${plural(done, 'that has', 'that have')} succeeded.`,
    keptSince && `Successes from before ${keptSince.toISOString()} may no longer be on record, and would be run again.`,
    job.policy.overlap === 'ALLOW'
      ? 'Its schedule does not change.'
      : 'Its scheduled fires stay on time, so one may run beside these.',
  ]
    .filter(Boolean)
    .join(' ')
}
