// Matches a pattern against a calendar with no clock changes. A "wall" time is a clock reading, counted in
// seconds as if it were UTC.
import { has } from './field.ts'
import type { Pattern } from './pattern.ts'

export const DAY = 86_400

/** The first match in [from, to). */
export function firstMatch(pattern: Pattern, from: number, to: number): number | null {
  const today = Math.floor(from / DAY)
  const passed = timesBefore(pattern, from - today * DAY)
  const day = firstDay(pattern, passed < timesPerDay(pattern) ? today : today + 1, to / DAY)
  if (day === null) return null
  const match = day * DAY + timeOfDay(pattern, day === today ? passed : 0)
  return match < to ? match : null
}

/** The number of matches in [from, to), at a cost per day rather than per match. */
export function countMatches(pattern: Pattern, from: number, to: number): number {
  if (from >= to) return 0
  let count = 0
  let day = firstDay(pattern, Math.floor(from / DAY), to / DAY)
  while (day !== null) {
    count += timesBefore(pattern, to - day * DAY) - timesBefore(pattern, from - day * DAY)
    day = firstDay(pattern, day + 1, to / DAY)
  }
  return count
}

export function timesPerDay({ hour, minute, second }: Pattern): number {
  return hour.values.length * minute.values.length * second.values.length
}

/** The pattern's time of day number `index`, from 0, in seconds since midnight. */
export function timeOfDay({ hour, minute, second }: Pattern, index: number): number {
  const minuteIndex = Math.floor(index / second.values.length)
  const hours = hour.values[Math.floor(minuteIndex / minute.values.length)] ?? 0
  const minutes = minute.values[minuteIndex % minute.values.length] ?? 0
  return hours * 3600 + minutes * 60 + (second.values[index % second.values.length] ?? 0)
}

/** How many of the pattern's times of day come before `time`, in seconds since midnight. */
function timesBefore(pattern: Pattern, time: number): number {
  if (time <= 0) return 0
  if (time >= DAY) return timesPerDay(pattern)
  const { hour, minute, second } = pattern
  const hours = Math.floor(time / 3600)
  const minutes = Math.floor(time / 60) % 60
  const inEarlierHours = (hour.below[hours] ?? 0) * minute.values.length * second.values.length
  if (!has(hour, hours)) return inEarlierHours
  const inEarlierMinutes = inEarlierHours + (minute.below[minutes] ?? 0) * second.values.length
  return has(minute, minutes) ? inEarlierMinutes + (second.below[time % 60] ?? 0) : inEarlierMinutes
}

/** The first matching day in [from, to), in days since 1970. */
function firstDay(pattern: Pattern, from: number, to: number): number | null {
  let day = from
  while (day < to) {
    const date = new Date(day * DAY * 1000)
    const month = date.getUTCMonth() + 1
    const length = monthLength(date.getUTCFullYear(), month)
    const dayZero = day - date.getUTCDate()
    if (has(pattern.month, month)) {
      for (; day <= dayZero + length && day < to; day++) {
        if (matchesDay(pattern, day - dayZero, weekdayOf(day), length)) return day
      }
    }
    day = dayZero + length + 1
  }
  return null
}

function matchesDay(pattern: Pattern, date: number, weekday: number, length: number): boolean {
  const { dayOfMonth, dayOfWeek } = pattern
  const byDate = has(dayOfMonth, date) || (date === length && dayOfMonth.floating.has('L'))
  const byWeekday =
    has(dayOfWeek, weekday) ||
    (dayOfWeek.floating.size > 0 &&
      (dayOfWeek.floating.has(`${weekday}#${Math.ceil(date / 7)}`) ||
        (date + 7 > length && dayOfWeek.floating.has(`${weekday}L`))))
  return pattern.eitherDay ? byDate || byWeekday : byDate && byWeekday
}

function weekdayOf(day: number): number {
  // Day 0 was a Thursday; the days before it are negative.
  return ((day % 7) + 11) % 7
}

function monthLength(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31
}
