// Worded from the parsed values that the scheduler itself uses, so a description cannot disagree with the fires.
import { describePattern } from './describe-cron.ts'
import { patternOf } from './pattern.ts'
import { describeRecurrence } from './rule/describe.ts'
import type { OnceSchedule, Schedule } from './types.ts'
import { duration, instant } from './words.ts'
import { zoneOf } from './zone.ts'

/** The schedule in English, with its zone and bounds. */
export function describeSchedule(schedule: Schedule): string {
  if (schedule.kind === 'once') return `Once, at ${instant(schedule.runAt)}`
  const rule = describeRepetition(schedule)
  const from = schedule.startAt === null ? '' : `, from ${instant(schedule.startAt)}`
  const until = schedule.endAt === null ? '' : `, until ${instant(schedule.endAt)}`
  return rule.charAt(0).toUpperCase() + rule.slice(1) + from + until
}

function describeRepetition(schedule: Exclude<Schedule, OnceSchedule>): string {
  switch (schedule.kind) {
    case 'cron':
      return `${describePattern(patternOf(schedule.expression, schedule.dialect))} (${zoneOf(schedule.timezone).name})`
    case 'recurrence':
      return describeRecurrence(schedule)
    case 'interval':
      return `every ${duration(schedule.everySeconds)}`
  }
}
