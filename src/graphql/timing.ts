// What resolvers need in order to say when a job occurs.

import { setImmediate as yieldToOthers } from 'node:timers/promises'
import { readExcept } from '../commands/inputs/except.ts'
import { checkExcept, requireFreeOccurrence } from '../domain/calendar/check.ts'
import { type Occurring, timelineOfJob, usesCalendars } from '../domain/job/timeline.ts'
import type { Job } from '../domain/model.ts'
import { END_OF_TIME, type Schedule, type Timeline } from '../domain/schedule/index.ts'
import { DAY } from '../domain/time.ts'
import type { Finder } from './finder.ts'
import type { Loaders } from './loaders.ts'

const OCCURRENCES_PER_TURN = 5
const YEAR = 365 * DAY

/** Calls `read` with the job and its calendars. A job without any waits for nothing. */
export function withCalendars<Timed extends Pick<Job, 'except' | 'calendars'>, T>(
  job: Timed,
  load: Loaders,
  read: (job: Timed) => T | Promise<T>,
): T | Promise<T> {
  if (job.calendars || !usesCalendars(job)) return read(job)
  const loading = Promise.all(job.except?.calendarIds.map(load.calendar) ?? [])
  return loading.then((calendars) => read({ ...job, calendars: calendars.filter((calendar) => calendar !== null) }))
}

/** A long list may need centuries of holidays. This works them out a few at a time, so that no fire waits for that. */
export async function lookAhead(job: Occurring, from: Date, count: number): Promise<void> {
  if (!usesCalendars(job) || count <= OCCURRENCES_PER_TURN) return
  const timeline = timelineOfJob(job)
  let time: number | null = +from
  for (let found = 1; found < count && time !== null; found++) {
    time = timeline.next(time, END_OF_TIME)
    if (found % OCCURRENCES_PER_TURN === 0) await yieldToOthers()
  }
}

/** How many of `runs` are left at `until`. It counts a year at a time, for the same reason. */
export async function runsLeftAt(timeline: Timeline, runs: number, from: number, until: number): Promise<number> {
  let left = runs
  for (let start = from; start < until && left > 0 && left < Infinity; start += YEAR) {
    left -= timeline.count(start, Math.min(start + YEAR, until))
    await yieldToOthers()
  }
  return left
}

/** What a job with this schedule and these exceptions would go by, or else the refusal that it would get. */
export async function previewed(find: Finder, schedule: Schedule, input: unknown, from: Date): Promise<Occurring> {
  const except = readExcept(input)
  const calendars = await find.loadedCalendars(except?.calendarIds ?? [])
  const job = { schedule, except, calendars, skips: null }
  checkExcept(job, calendars[0]?.tenantId ?? null, from)
  requireFreeOccurrence(job, from)
  return job
}
