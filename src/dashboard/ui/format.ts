import { stringifyJson } from '../../json.ts'
import { correctedClock } from './zone.ts'

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const

/** A length of time in its largest units: 340ms, 4.2s, 3m 20s, 2d 4h. */
export function duration(ms: number, units = 2) {
  if (ms < 999.5) return `${Math.round(Math.max(ms, 0))}ms`
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))}s`
  const first = UNITS.findIndex(([, size]) => ms >= size)
  let rest = ms
  const parts: string[] = []
  for (const [unit, size] of UNITS.slice(first, first + units)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`)
    rest %= size
  }
  return parts.join(' ')
}

export const between = (from: string, to: string) => duration(Date.parse(to) - Date.parse(from))

/** "in 4m" or "2h ago". */
export function relative(at: string, now: number, units?: number) {
  const seconds = Math.round((Date.parse(at) - now) / 1000)
  if (seconds === 0) return 'now'
  // "in 1d" for 47 hours would mislead someone who is planning around it.
  const span = duration(Math.abs(seconds) * 1000, units ?? (seconds > 3600 ? 2 : 1))
  return seconds > 0 ? `in ${span}` : `${span} ago`
}

const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const
const DAY = { month: 'short', day: 'numeric' } as const
/** Made on first use, as each takes milliseconds that the first paint would wait for. */
const formatter = (options: Intl.DateTimeFormatOptions) => {
  let local: Intl.DateTimeFormat | undefined
  let utc: Intl.DateTimeFormat | undefined
  return (at: string) => {
    const corrected = correctedClock(Date.parse(at))
    local ??= new Intl.DateTimeFormat(undefined, options)
    if (!corrected) return local.format(new Date(at))
    // The browsers whose rules are old also take no offset as a `timeZone`.
    utc ??= new Intl.DateTimeFormat(undefined, { ...options, timeZone: 'UTC' })
    const parts = utc.formatToParts(corrected.clock)
    return parts.map(({ type, value }) => (type === 'timeZoneName' ? corrected.name : value)).join('')
  }
}

export const clockTime = formatter(CLOCK)
export const day = formatter(DAY)
export const dayAndMinute = formatter({ ...DAY, ...CLOCK })
export const dayAndTime = formatter({ ...DAY, ...CLOCK, second: '2-digit' })
export const weekdayAndTime = formatter({ weekday: 'short', year: 'numeric', ...DAY, ...CLOCK, second: '2-digit' })
export const fullTime = formatter({ year: 'numeric', ...DAY, ...CLOCK, second: '2-digit', timeZoneName: 'short' })
export const exactTime = formatter({ ...DAY, ...CLOCK, second: '2-digit', fractionalSecondDigits: 3 })

export const number = new Intl.NumberFormat().format

export const plural = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`

/** An enum value as it would start a sentence: TARGET_ERROR is "Target error". */
export const words = (value: string) => value.charAt(0) + value.slice(1).toLowerCase().replaceAll('_', ' ')

export const json = (value: unknown) => (value == null ? '' : stringifyJson(value, undefined, 2))

const dateAndTime = formatter({ year: 'numeric', ...DAY, ...CLOCK, second: '2-digit' })

/** A sentence from the server, with its UTC timestamps written like every other time on the page. */
export const localTimes = (sentence: string) =>
  sentence.replace(/(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(?:Z| UTC)/g, (text, date, time) => {
    const at = `${date}T${time}Z`
    if (!Date.parse(at)) return text
    return new Date(at).getFullYear() === new Date().getFullYear() ? dayAndTime(at) : dateAndTime(at)
  })

/** The end of an id, which tells apart things of one name. */
export const shortId = (id: string) => `#${id.slice(-5)}`

export const nameWithId = ({ id, name }: { id: string; name: string }) => `${name} ${shortId(id)}`
