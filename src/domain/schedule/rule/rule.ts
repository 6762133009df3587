import { DAY, dateOf, modulo, weekdayOf } from '../dates.ts'
import type { Frequency, Parts } from './parts.ts'

/** The parts of a rule, with what they leave open taken from its `start`, which is a clock reading. */
export type Rule = Parts & { start: number }

/** The length of the periods that are shorter than a day. */
export const PERIOD_SECONDS: Partial<Record<Frequency, number>> = { SECONDLY: 1, MINUTELY: 60, HOURLY: 3600 }

export function ruleOf(parts: Parts, start: number): Rule {
  const { FREQ } = parts
  const rule = { start, ...parts }
  const period = PERIOD_SECONDS[FREQ] ?? DAY
  if (period > 1) rule.BYSECOND ??= [modulo(start, 60)]
  if (period > 60) rule.BYMINUTE ??= [Math.floor(modulo(start, 3600) / 60)]
  if (period > 3600) rule.BYHOUR ??= [Math.floor(modulo(start, DAY) / 3600)]
  if (parts.BYDAY || parts.BYMONTHDAY || parts.BYYEARDAY || parts.BYWEEKNO) return rule
  const day = Math.floor(start / DAY)
  if (FREQ === 'WEEKLY') rule.BYDAY = [{ weekday: weekdayOf(day), place: 0 }]
  if (FREQ === 'MONTHLY' || FREQ === 'YEARLY') rule.BYMONTHDAY = [dateOf(day).date]
  if (FREQ === 'YEARLY') rule.BYMONTH ??= [dateOf(day).month]
  return rule
}

/** Where BYSETPOS points in a set of `length` members, ascending and from 0. */
export function chosenIndexes(positions: number[], length: number): number[] {
  const indexes = positions.map((position) => (position > 0 ? position - 1 : length + position))
  return [...new Set(indexes.filter((index) => index >= 0 && index < length))].sort((a, b) => a - b)
}
