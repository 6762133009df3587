import { findRules, type Rules } from '../../domain/schedule/tzdata.ts'
import { dim, type Span } from './text.ts'

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec']
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const

export const localZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone

const localRules = new Map<string | undefined, Rules | undefined>()

/** This machine's clock, as the UTC fields of a date. It follows the scheduler's rules, as Node's own may be older. */
function localClock(date: Date): Date {
  const { TZ } = process.env
  if (!localRules.has(TZ)) {
    const zone = localZone()?.toUpperCase() ?? 'UTC'
    localRules.set(TZ, zone === 'UTC' ? undefined : findRules(zone))
  }
  const change = localRules.get(TZ)?.changes.findLast(({ start }) => start * 1000 <= +date)
  return new Date(+date + (change?.offset ?? -60 * date.getTimezoneOffset()) * 1000)
}

export const clockTime = (date: Date): string => localClock(date).toISOString().slice(-13, -5)

/** In this machine's zone, and as short as is unambiguous: `09:30`, `Jan 5 09:30:15`, `Jan 5 2031 09:30`. */
export function localTime(instant: string | Date, now = new Date()): string {
  const [date, today] = [localClock(new Date(instant)), localClock(now)]
  const time = clockTime(new Date(instant)).replace(/:00$/, '')
  const day = (clock: Date) => `${MONTHS[clock.getUTCMonth()]} ${clock.getUTCDate()}`
  if (date.getUTCFullYear() !== today.getUTCFullYear()) return `${day(date)} ${date.getUTCFullYear()} ${time}`
  return day(date) === day(today) ? time : `${day(date)} ${time}`
}

/** Exactly, as `--every` reads it: `1d2h`, `90s` as `1m30s`. */
export function exactDuration(seconds: number): string {
  let rest = seconds
  const parts = UNITS.map(([unit, size]) => {
    const amount = Math.floor(rest / size)
    rest -= amount * size
    return amount > 0 ? `${amount}${unit}` : ''
  })
  return parts.join('') || '0s'
}

/** To about two figures: `40ms`, `2.5s`, `3m20s`, `17m`, `2h5m`, `40d`. */
export function roughDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`
  if (ms < 10_000) return `${Math.round(ms / 100) / 10}s`
  const [, step] = UNITS.find(([, size]) => ms / 1000 >= (size === 60 ? 10 : 6) * size) ?? ['s', 1]
  return exactDuration(Math.round(ms / 1000 / step) * step)
}

export function relativeTime(instant: string | Date, now = new Date()): string {
  const seconds = Math.round((new Date(instant).getTime() - now.getTime()) / 1000)
  if (seconds === 0) return 'now'
  const distance = roughDuration(Math.abs(seconds) * 1000)
  return seconds > 0 ? `in ${distance}` : `${distance} ago`
}

export function when(instant: string | Date): Span[] {
  return [localTime(instant), dim(` (${relativeTime(instant)})`)]
}
