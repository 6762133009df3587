// The calendar by arithmetic, as a search looks at many days. A day is counted from 1 January 1970.
export const DAY = 86_400

export type CalendarDate = { year: number; month: number; date: number; monthLength: number }

/** Never negative, unlike `%`. */
export const modulo = (value: number, divisor: number) => ((value % divisor) + divisor) % divisor

/** Sunday is 0. Day 0 was a Thursday. */
export const weekdayOf = (day: number) => modulo(day + 4, 7)

const DAYS_BEFORE = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334]

const leapYearsThrough = (year: number) => Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400)

/** January is 1. A month past 12 lies in a later year. */
export function firstDayOf(year: number, month: number): number {
  if (month > 12) return firstDayOf(year + Math.floor((month - 1) / 12), ((month - 1) % 12) + 1)
  const leapDays = leapYearsThrough(month > 2 ? year : year - 1) - leapYearsThrough(1969)
  return (year - 1970) * 365 + leapDays + (DAYS_BEFORE[month - 1] ?? 0)
}

export function dateOf(day: number): CalendarDate {
  // Both guesses are right, or one too low.
  let year = 1970 + Math.floor((day - 2) / 365.2425)
  if (firstDayOf(year + 1, 1) <= day) year++
  let month = 1 + Math.floor((day - firstDayOf(year, 1)) / 31)
  if (firstDayOf(year, month + 1) <= day) month++
  const first = firstDayOf(year, month)
  return { year, month, date: day - first + 1, monthLength: firstDayOf(year, month + 1) - first }
}
