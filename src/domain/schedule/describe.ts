// Worded from the parsed values that the scheduler itself uses, so a description cannot disagree with the fires.
import type { Field } from './field.ts'
import { type Pattern, patternOf } from './pattern.ts'
import type { Schedule } from './types.ts'
import { timeOfDay, timesPerDay } from './wall-clock.ts'
import { zoneOf } from './zone.ts'

const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ')
const MONTHS = 'January February March April May June July August September October November December'.split(' ')
const ORDINALS = 'first second third fourth fifth'.split(' ')
const MOST_TIMES_LISTED = 6

/** The schedule in English, with its zone and bounds. */
export function describeSchedule(schedule: Schedule): string {
  if (schedule.kind === 'once') return `Once, at ${instant(schedule.runAt)}`
  const rule =
    schedule.kind === 'cron'
      ? `${describePattern(patternOf(schedule.expression))} (${zoneOf(schedule.timezone).name})`
      : `every ${duration(schedule.everySeconds)}`
  const from = schedule.startAt === null ? '' : `, from ${instant(schedule.startAt)}`
  const until = schedule.endAt === null ? '' : `, until ${instant(schedule.endAt)}`
  return rule.charAt(0).toUpperCase() + rule.slice(1) + from + until
}

function describePattern(pattern: Pattern): string {
  const days = describeDays(pattern)
  const months = pattern.month.values
  const inMonths = months.length === 12 ? '' : `, only in ${list(runs(months, (month) => `${MONTHS[month - 1]}`))}`
  const count = timesPerDay(pattern)
  if (count > MOST_TIMES_LISTED) return `${describeRepeats(pattern)}${days ? `, ${days}` : ''}${inMonths}`
  const withSeconds = !isOnlyZero(pattern.second)
  const times = Array.from({ length: count }, (_, index) => clock(timeOfDay(pattern, index), withSeconds))
  return `at ${list(times)} ${days ?? 'every day'}${inMonths}`
}

/** For a pattern with too many times of day to list. */
function describeRepeats({ second, minute, hour }: Pattern): string {
  const everyHour = hour.values.length === 24
  if (isOnlyZero(second) && isOnlyZero(minute)) {
    return evenStep(hour, 24, 'hour') ?? `on the hour at ${list(runs(hour.values, (value) => clock(value * 3600)))}`
  }
  const hours = everyHour ? '' : `, during ${list(hourRanges(hour.values))}`
  const atMinutes = `${numbered('minute', minute.values)}${everyHour ? ' of every hour' : hours}`
  if (isOnlyZero(second)) {
    const step = evenStep(minute, 60, 'minute')
    return step ? step + hours : `at ${atMinutes}`
  }
  const step = evenStep(second, 60, 'second')
  const seconds = step ?? `at ${numbered('second', second.values)}`
  if (minute.values.length < 60) return `${seconds} of ${atMinutes}`
  return `${seconds}${step ? '' : ' of every minute'}${hours}`
}

/** Null for every day. */
function describeDays({ dayOfMonth, dayOfWeek, eitherDay }: Pattern): string | null {
  const anyDate = dayOfMonth.values.length === 31
  const anyWeekday = dayOfWeek.values.length === 7
  if (eitherDay ? anyDate || anyWeekday : anyDate && anyWeekday) return null
  const dates = dayOfMonth.values.length > 0 ? [numbered('day', dayOfMonth.values)] : []
  if (dayOfMonth.floating.has('L')) dates.push('the last day')
  const onDates = `on ${list(dates)} of the month`
  const weekdays = [
    ...runs(dayOfWeek.values, (weekday) => `${WEEKDAYS[weekday]}`),
    ...[...dayOfWeek.floating].map(floatingWeekday),
  ]
  if (anyWeekday) return onDates
  if (anyDate) return `on ${list(weekdays)}`
  return eitherDay ? `${onDates} or on ${list(weekdays)}` : `${onDates}, but only if it is ${list(weekdays, 'or')}`
}

function floatingWeekday([weekday, , nth]: string): string {
  return `the ${nth ? ORDINALS[Number(nth) - 1] : 'last'} ${WEEKDAYS[Number(weekday)]} of the month`
}

/** "every 15 minutes", only if that holds all round the clock: a step of 35 starts again each hour. */
function evenStep({ values }: Field, cycle: number, unit: string): string | null {
  const step = cycle / values.length
  return values.every((value, index) => value === index * step) ? `every ${amount(step, unit)}` : null
}

function isOnlyZero({ values }: Field): boolean {
  return values.length === 1 && values[0] === 0
}

function numbered(unit: string, values: number[]): string {
  return `${unit}${values.length > 1 ? 's' : ''} ${list(runs(values, String))}`
}

function hourRanges(hours: number[]): string[] {
  return consecutive(hours).map(([first, last]) => `${clock(first * 3600)}-${clock(last * 3600 + 3599)}`)
}

/** Names each value, but only the ends of three or more in a row. */
function runs(values: number[], name: (value: number) => string): string[] {
  return consecutive(values).flatMap(([first, last]) =>
    last - first > 1 ? `${name(first)} to ${name(last)}` : [...new Set([first, last])].map((value) => name(value)),
  )
}

function consecutive(values: number[]): [first: number, last: number][] {
  const groups: [number, number][] = []
  for (const value of values) {
    const group = groups.at(-1)
    if (group?.[1] === value - 1) group[1] = value
    else groups.push([value, value])
  }
  return groups
}

function list(items: string[], conjunction = 'and'): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}` : items.join('')
}

function duration(seconds: number): string {
  if (seconds % 86_400 === 0) return amount(seconds / 86_400, 'day')
  if (seconds % 3600 === 0) return amount(seconds / 3600, 'hour')
  return seconds % 60 === 0 ? amount(seconds / 60, 'minute') : amount(seconds, 'second')
}

function amount(count: number, unit: string): string {
  return count === 1 ? unit : `${count} ${unit}s`
}

function clock(secondOfDay: number, withSeconds = false): string {
  return new Date(secondOfDay * 1000).toISOString().slice(11, withSeconds ? 19 : 16)
}

function instant(time: number): string {
  return new Date(time)
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z/, ' UTC')
}
