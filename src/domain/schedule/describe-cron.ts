import { describeRepeats, listTimes } from './describe-times.ts'
import type { Pattern } from './pattern.ts'
import { list, monthsInWords, numbered, ordinal, runs, WEEKDAYS } from './words.ts'

export function describePattern(pattern: Pattern): string {
  const days = describeDays(pattern)
  const months = pattern.month.values
  const inMonths = months.length === 12 ? '' : `, only in ${monthsInWords(months)}`
  const limits = inMonths + (pattern.years ? `, in ${list(runs(pattern.years, String))}` : '')
  const times = { hour: pattern.hour.values, minute: pattern.minute.values, second: pattern.second.values }
  const listed = listTimes(times)
  return (listed ? `${listed} ${days ?? 'every day'}` : describeRepeats(times) + (days ? `, ${days}` : '')) + limits
}

/** Null for every day. */
function describeDays({ dayOfMonth, dayOfWeek, eitherDay }: Pattern): string | null {
  const anyDate = dayOfMonth.values.length === 31
  const anyWeekday = dayOfWeek.values.length === 7
  if (eitherDay ? anyDate || anyWeekday : anyDate && anyWeekday) return null
  const dates = dayOfMonth.values.length > 0 ? [numbered('day', dayOfMonth.values)] : []
  dates.push(...[...dayOfMonth.floating].map(floatingDate))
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
  return `the ${ordinal(nth ? Number(nth) : -1)} ${WEEKDAYS[Number(weekday)]} of the month`
}

function floatingDate(text: string): string {
  if (text === 'LW') return 'the last weekday'
  const number = Number.parseInt(text.replace('L', ''), 10) || 0
  const date = text.startsWith('L') ? `the ${ordinal(number - 1)} day` : `day ${number}`
  return text.endsWith('W') ? `the weekday nearest to ${date}` : date
}
