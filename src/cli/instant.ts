import { checkCron, clockIn, nextOccurrences } from '../domain/schedule/index.ts'
import { CliError } from './errors.ts'

const TIME =
  /^(?:(\d{4})-(\d\d)-(\d\d)(?:[t ]+|$))?(?:(\d\d?):(\d\d)(?::(\d\d)(\.\d{1,9})?)?)? ?(z|utc|[+-][01]\d:?[0-5]\d)?$/i
const DAY_MS = 86_400_000
const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday']

/** Writes a leading "tomorrow" or weekday as its date. A weekday is the next one after today. */
function withDate(text: string, zone: string, now: number): string {
  return text.replace(/^[a-z]{3,}\b/i, (typed) => {
    const word = typed.toLowerCase()
    const weekday = WEEKDAYS.findIndex((name) => name.startsWith(word))
    if (weekday < 0 && word !== 'tomorrow') return typed
    const fault = checkCron('@daily', zone)
    if (fault) throw new CliError(fault.message)
    const today = clockIn(zone, now)
    const days = weekday < 0 ? 1 : (weekday - today.getUTCDay() + 7) % 7 || 7
    return new Date(+today + days * DAY_MS).toISOString().slice(0, 10)
  })
}

/**
 * A time as people type it, in ISO 8601. One without an offset is read in `zone`, and one without a date is the next
 * such time. The scheduler's own arithmetic places it, so clock changes are treated as for any job.
 */
export function readInstant(text: string, zone: string, now = Date.now()): string {
  if (text.trim().toLowerCase() === 'now') return new Date(now).toISOString()
  const [, year, month, day, hour, minute = 0, second = 0, fraction = 0, offset] =
    TIME.exec(withDate(text.trim(), zone, now)) ?? []
  const unreadable = new CliError(
    `Cannot read the time "${text}".`,
    'Write now, 17:30, monday, "2030-01-31 09:00" or 2030-01-31T09:00:00+01:00, with a day and hour that exist.',
  )
  if (!(year || hour) || (offset && !year)) throw unreadable

  const expression = [second, minute, hour ?? 0, day ?? '*', month ?? '*', '*'].join(' ')
  const timezone = offset ? 'UTC' : zone
  const fault = checkCron(expression, timezone)
  if (fault) throw fault.field === 'timezone' ? new CliError(fault.message) : unreadable

  const date = year ? Date.UTC(Number(year), Number(month) - 1, Number(day)) : undefined
  const schedule = { kind: 'cron', expression, timezone, dialect: null, startAt: null, endAt: null } as const
  const [found] = nextOccurrences(schedule, date === undefined ? now : date - DAY_MS, 1)
  // 29 February of a common year would be found years later.
  if (found === undefined || (date !== undefined && found > date + 2 * DAY_MS)) throw unreadable
  return new Date(found + Math.round(Number(fraction) * 1000) - offsetMs(offset)).toISOString()
}

function offsetMs(offset = ''): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)/.exec(offset) ?? []
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000
}
