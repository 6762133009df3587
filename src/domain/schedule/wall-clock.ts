// Matches a pattern against a calendar with no clock changes. A "wall" time is a clock reading, counted in
// seconds as if it were UTC.
import { DAY, dateOf, firstDayOf, weekdayOf } from './dates.ts'
import { type Field, has } from './field.ts'
import type { Pattern } from './pattern.ts'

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
    const { year, month, date, monthLength } = dateOf(day)
    if (pattern.years && !pattern.years.includes(year)) {
      const next = pattern.years.find((value) => value > year)
      if (next === undefined) return null
      day = firstDayOf(next, 1)
      continue
    }
    const dayZero = day - date
    if (has(pattern.month, month)) {
      const floating = floatingDates(pattern.dayOfMonth, dayZero, monthLength)
      for (; day <= dayZero + monthLength && day < to; day++) {
        const byDate = has(pattern.dayOfMonth, day - dayZero) || floating.includes(day - dayZero)
        const byWeekday = matchesWeekday(pattern.dayOfWeek, weekdayOf(day), day - dayZero, monthLength)
        if (pattern.eitherDay ? byDate || byWeekday : byDate && byWeekday) return day
      }
    }
    day = dayZero + monthLength + 1
  }
  return null
}

/** The dates that `L`, `L-2`, `15W` and `LW` stand for in one month. The nearest weekday never lies in another month. */
function floatingDates({ floating }: Field, dayZero: number, length: number): number[] {
  return [...floating].map((text) => {
    const number = Number.parseInt(text.replace('L', ''), 10) || 0
    const date = text.startsWith('L') ? length + number : number
    if (!text.endsWith('W') || date < 1 || date > length) return date
    const weekday = weekdayOf(dayZero + date)
    if (weekday === 6) return date === 1 ? 3 : date - 1
    if (weekday === 0) return date === length ? date - 2 : date + 1
    return date
  })
}

function matchesWeekday(field: Field, weekday: number, date: number, length: number): boolean {
  if (has(field, weekday)) return true
  const { floating } = field
  if (floating.size === 0) return false
  return floating.has(`${weekday}#${Math.ceil(date / 7)}`) || (date + 7 > length && floating.has(`${weekday}L`))
}
