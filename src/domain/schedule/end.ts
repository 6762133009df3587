import { nextOccurrence, occurrencesBetween } from './occurrences.ts'
import { patternOf } from './pattern.ts'
import { recurrenceOf } from './rule/recurrence.ts'
import type { CronSchedule, OnceSchedule, Schedule } from './types.ts'

/** The time after which a schedule has no occurrence, by `endAt` or by its own text. Infinite if it goes on. */
export function endOf(schedule: Exclude<Schedule, OnceSchedule>): number {
  const endAt = schedule.endAt ?? Infinity
  if (schedule.kind === 'interval') return endAt
  return Math.min(endAt, schedule.kind === 'cron' ? lastOfYears(schedule) : recurrenceOf(schedule).end * 1000)
}

function lastOfYears(schedule: CronSchedule): number {
  const unbounded = { ...schedule, startAt: null, endAt: null }
  // From the last day of the year before, as a zone's year may begin before that of UTC.
  const eve = (year: number) => Date.UTC(year, 0, 0)
  const { years } = patternOf(schedule.expression, schedule.dialect)
  const year = years?.findLast((year) => nextOccurrence(unbounded, eve(year)) !== null)
  if (year === undefined) return Infinity
  return occurrencesBetween(unbounded, eve(year), Date.UTC(year + 1, 0, 2), 1).newest[0] ?? Infinity
}
