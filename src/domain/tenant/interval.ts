// A tenant's minIntervalSeconds. It is judged once, for all of a job's future.
import { runsLeft } from '../job/timing.ts'
import type { Job, Tenant } from '../model.ts'
import { refuse } from '../refusal.ts'
import { clockIn, END_OF_TIME, spacingOf, type Timeline, timelineOf } from '../schedule/index.ts'
import { DAY, HOUR, plural, SECOND } from '../time.ts'

type Timing = Pick<Job, 'schedule' | 'except' | 'expiresAt' | 'maxRuns' | 'runCount'>

/** Weekdays and leap years repeat within this. */
const CYCLE_MS = 29 * 366 * DAY
/** A sparse schedule is listed for a whole cycle. A dense one that its parts do not clear is given up on soon. */
const mostListed = (leastMs: number) => (leastMs > HOUR ? 11_000 : 400)

/** A change of the clocks neither shortens a gap nor hides one. */
const gapBetween = ({ timezone }: Timeline, earlier: number, later: number) =>
  Math.max(later - earlier, +clockIn(timezone, later) - +clockIn(timezone, earlier))

/** The first gap under `leastMs` among the occurrences in (after, until]. Undefined if there are too many to tell. */
function firstShortGap(timeline: Timeline, after: number, until: number, leastMs: number): number | null | undefined {
  let time = timeline.next(after, until)
  for (let left = mostListed(leastMs); time !== null; left--) {
    if (left === 0) return undefined
    const next = timeline.next(time, until)
    if (next !== null && gapBetween(timeline, time, next) < leastMs) return gapBetween(timeline, time, next)
    time = next
  }
  return null
}

const apart = (ms: number) => `${plural(ms / SECOND, 'second')} apart`
const shifts = ({ except }: Timing) => except !== null && except.shift !== 'NONE'

/** How the job breaks the interval, if it does. What is blocked or skipped counts, as that can change later. */
export function breachOfInterval(job: Timing, leastMs: number, now: Date): string | null {
  if (runsLeft(job) <= 1) return null
  const [timeline, { least, leastInDay, added }] = [timelineOf(job.schedule), spacingOf(job.schedule)]
  const end = Math.min(+(job.expiresAt ?? Infinity) - 1, END_OF_TIME)
  const first = timeline.next(+now, end)
  if (first === null) return null
  const doubtful = added.map((second) => [second * SECOND - leastMs, second * SECOND + leastMs])
  if (least * SECOND < leastMs) doubtful.unshift([+now, first + Math.max(CYCLE_MS, leastMs)])
  for (const [after = 0, until = 0] of doubtful) {
    const gap = firstShortGap(timeline, Math.max(after, +now), Math.min(until, end), leastMs)
    if (gap === undefined) return 'this schedule is too intricate to be sure of that. Write it more simply'
    if (gap !== null) return `two of these are ${apart(gap)}`
  }
  // A shift keeps the time of day, so any two times of day may land on one date.
  const mayCrowd = shifts(job) && leastInDay * SECOND < Math.min(leastMs, DAY)
  return mayCrowd ? `the shift could bring two of these ${apart(leastInDay * SECOND)}` : null
}

/** A replacement that keeps its timing may go on under a quota that has since been tightened. */
export function requireInterval(tenant: Tenant | null, job: Job, now: Date): void {
  const timingFields = ['schedule', 'maxRuns', 'expiresAt', shifts(job) && 'except']
  const keepsTiming = job.replacesId && !job.changedFields.some((field) => timingFields.includes(field))
  if (!tenant || tenant.minIntervalSeconds <= 1 || keepsTiming) return
  const leastMs = tenant.minIntervalSeconds * SECOND
  const breach = breachOfInterval(job, leastMs, now)
  if (!breach) return
  refuse('QUOTA_EXCEEDED', `This tenant's occurrences must be ${apart(leastMs)}, but ${breach}.`, ['schedule'])
}
