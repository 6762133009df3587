// Which days a rule allows, and which of its periods each day belongs to.
import { type CalendarDate, dateOf, firstDayOf, modulo, weekdayOf } from '../dates.ts'
import type { Rule } from './rule.ts'

/** Days, weeks, months and years are numbered in a row, so the one that a day falls in is found without a walk. */
export function periodOf({ FREQ, WKST }: Rule, day: number): number {
  if (FREQ === 'WEEKLY') return Math.floor((day + 4 - WKST) / 7)
  if (FREQ !== 'MONTHLY' && FREQ !== 'YEARLY') return day
  const { year, month } = dateOf(day)
  return FREQ === 'YEARLY' ? year : year * 12 + month - 1
}

export function firstDayOfPeriod({ FREQ, WKST }: Rule, period: number): number {
  if (FREQ === 'WEEKLY') return period * 7 - 4 + WKST
  if (FREQ === 'MONTHLY') return firstDayOf(Math.floor(period / 12), (period % 12) + 1)
  return FREQ === 'YEARLY' ? firstDayOf(period, 1) : period
}

/** The first day in [from, to) that passes the rule's BY parts for days. */
export function firstAllowedDay(rule: Rule, from: number, to: number): number | null {
  let day = from
  while (day < to) {
    const date = dateOf(day)
    const end = Math.min(to, day - date.date + date.monthLength + 1)
    if (!rule.BYMONTH || rule.BYMONTH.includes(date.month)) {
      for (; day < end; day++, date.date++) if (allows(rule, day, date)) return day
    }
    day = end
  }
  return null
}

function allows(rule: Rule, day: number, date: CalendarDate): boolean {
  const { BYMONTHDAY, BYDAY, BYYEARDAY, BYWEEKNO } = rule
  if (BYMONTHDAY && !isListed(BYMONTHDAY, date.date, date.monthLength)) return false
  if (BYDAY && !isListedWeekday(rule, day, date)) return false
  if (BYYEARDAY && !isListed(BYYEARDAY, ...placeInYear(day, date.year))) return false
  return !BYWEEKNO || isListed(BYWEEKNO, ...weekInYear(day, rule.WKST))
}

const isListed = (places: number[], place: number, length: number) =>
  places.includes(place) || places.includes(place - length - 1)

function isListedWeekday({ FREQ, BYDAY = [], BYMONTH }: Rule, day: number, date: CalendarDate): boolean {
  const today = weekdayOf(day)
  for (const { weekday, place } of BYDAY) {
    if (weekday !== today) continue
    if (place === 0) return true
    const [number, length] = FREQ === 'MONTHLY' || BYMONTH ? [date.date, date.monthLength] : placeInYear(day, date.year)
    if (place === Math.ceil(number / 7) || place === -Math.ceil((length - number + 1) / 7)) return true
  }
  return false
}

function placeInYear(day: number, year: number): [place: number, length: number] {
  const first = firstDayOf(year, 1)
  return [day - first + 1, firstDayOf(year + 1, 1) - first]
}

/** A week belongs to the year that has its fourth day. */
function weekInYear(day: number, weekStart: number): [week: number, weeks: number] {
  const fourth = day - modulo(weekdayOf(day) - weekStart, 7) + 3
  const [place, length] = placeInYear(fourth, dateOf(fourth).year)
  const week = Math.ceil(place / 7)
  return [week, week + Math.floor((length - place) / 7)]
}
