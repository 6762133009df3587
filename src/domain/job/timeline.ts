import type { LoadedCalendar } from '../calendar/calendar.ts'
import { type Blocked, ExceptTimeline } from '../calendar/except.ts'
import type { Job } from '../model.ts'
import { type Timeline, timelineOf } from '../schedule/index.ts'

/** All that decides when a job occurs. */
export type Occurring = Pick<Job, 'schedule' | 'except' | 'calendars' | 'skips'>

const MOST_BLOCKED_LISTED = 400

export const usesCalendars = ({ except }: Pick<Job, 'except'>): boolean =>
  except !== null && except.calendarIds.length > 0

/** Fails rather than let a job run on a holiday because its calendars were not read. */
export function calendarsOf(job: Pick<Job, 'except' | 'calendars'>): readonly LoadedCalendar[] {
  if (!usesCalendars(job)) return []
  if (!job.calendars) throw new Error("The job's calendars have not been loaded")
  return job.calendars
}

const exceptionsOf = (job: Occurring) => job.except && new ExceptTimeline(job.schedule, job.except, calendarsOf(job))

/** When the job occurs: its schedule, with its exceptions, less what has been skipped by hand. */
export function timelineOfJob(job: Occurring): Timeline {
  const timeline = exceptionsOf(job) ?? timelineOf(job.schedule)
  return job.skips ? without(timeline, job.skips) : timeline
}

/** A calendar may have taken a skipped occurrence away since. */
const skipsIn = (timeline: Timeline, skips: number[], after: number, until: number) =>
  skips.filter((time) => time > after && time <= until && timeline.next(time - 1, time) !== null)

function without(inner: Timeline, skips: number[]): Timeline {
  return {
    timezone: inner.timezone,
    next(after, until) {
      let next = inner.next(after, until)
      while (next !== null && skips.includes(next)) next = inner.next(next, until)
      return next
    },
    count: (after, until) => inner.count(after, until) - skipsIn(inner, skips, after, until).length,
  }
}

/** What is left out of (after, until], or moves into or out of it, and why. */
export function blockedBetween(job: Occurring, after: number, until: number): Blocked[] {
  const exceptions = exceptionsOf(job)
  const list: Blocked[] = []
  for (const blocked of exceptions?.blockedBetween(after, until) ?? []) {
    if (list.push(blocked) === MOST_BLOCKED_LISTED) break
  }
  for (const at of job.skips ? skipsIn(exceptions ?? timelineOf(job.schedule), job.skips, after, until) : []) {
    list.push({ at, count: 1, movedTo: null, reason: 'Skipped on request', calendar: null })
  }
  return list.sort((a, b) => a.at - b.at)
}
