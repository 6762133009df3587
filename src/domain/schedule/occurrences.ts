import { countCronTimes, firstCronTime } from './cron.ts'
import { patternOf } from './pattern.ts'
import { recurrenceOf } from './rule/recurrence.ts'
import { END_OF_TIME, listAfter, newestBetween, type Seconds, type Timeline } from './timeline.ts'
import type { CronSchedule, IntervalSchedule, OnceSchedule, RecurrenceSchedule, Schedule } from './types.ts'
import { zoneOf } from './zone.ts'

/** Cheap enough to call for every fire: what is costly to compile is cached by its text. */
export function timelineOf(schedule: Schedule): Timeline {
  if (schedule.kind === 'once') return once(schedule)
  if (schedule.kind === 'cron') return bounded(cron(schedule), schedule)
  const sinceEver = { startAt: null, endAt: schedule.endAt }
  if (schedule.kind === 'recurrence') return bounded(recurrence(schedule), schedule.reachesBack ? sinceEver : schedule)
  return bounded(interval(schedule), schedule.isStartDefault ? sinceEver : schedule)
}

/** The first occurrence strictly after `after`, or null if there is none by `endAt` or the end of the year 9999. */
export const nextOccurrence = (schedule: Schedule, after: number) => timelineOf(schedule).next(after, END_OF_TIME)

export const nextOccurrences = (schedule: Schedule, after: number, count: number) =>
  listAfter(timelineOf(schedule), after, count)

export const occurrencesBetween = (schedule: Schedule, after: number, until: number, keep: number) =>
  newestBetween(timelineOf(schedule), after, until, keep)

function bounded(inner: Timeline, { startAt, endAt }: { startAt: number | null; endAt: number | null }): Timeline {
  const from = (after: number) => (startAt === null ? after : Math.max(after, startAt - 1))
  const to = (until: number) => Math.min(until, endAt ?? END_OF_TIME, END_OF_TIME)
  return {
    timezone: inner.timezone,
    next: (after, until) => inner.next(from(after), to(until)),
    count: (after, until) => (from(after) < to(until) ? inner.count(from(after), to(until)) : 0),
  }
}

function cron({ expression, dialect, timezone }: CronSchedule): Timeline {
  const [pattern, zone] = [patternOf(expression, dialect), zoneOf(timezone)]
  return inSeconds(zone.name, {
    first: (from, to) => firstCronTime(pattern, zone, from, to),
    count: (from, to) => countCronTimes(pattern, zone, from, to),
  })
}

function recurrence(schedule: RecurrenceSchedule): Timeline {
  const compiled = recurrenceOf(schedule)
  return inSeconds(compiled.zone.name, compiled)
}

function inSeconds(timezone: string, seconds: Seconds): Timeline {
  return {
    timezone,
    next(after, until) {
      const second = seconds.first(secondAfter(after), secondAfter(until))
      return second === null ? null : second * 1000
    },
    count: (after, until) => seconds.count(secondAfter(after), secondAfter(until)),
  }
}

function interval({ startAt, everySeconds }: IntervalSchedule): Timeline {
  const countUpTo = (time: number) => Math.floor((time - startAt) / (everySeconds * 1000)) + 1
  return {
    timezone: 'UTC',
    next(after, until) {
      const next = startAt + countUpTo(after) * everySeconds * 1000
      return next <= until ? next : null
    },
    count: (after, until) => countUpTo(until) - countUpTo(after),
  }
}

function once({ runAt }: OnceSchedule): Timeline {
  const isIn = (after: number, until: number) => runAt > after && runAt <= Math.min(until, END_OF_TIME)
  return {
    timezone: 'UTC',
    next: (after, until) => (isIn(after, until) ? runAt : null),
    count: (after, until) => (isIn(after, until) ? 1 : 0),
  }
}

function secondAfter(time: number): number {
  return Math.floor(time / 1000) + 1
}
