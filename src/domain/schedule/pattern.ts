import { LRUCache } from 'lru-cache'
import { type Field, parseField } from './field.ts'
import { quartzFields, yearsOf } from './quartz.ts'
import { type Dialect, quote, ScheduleError } from './types.ts'

/** A parsed cron expression. */
export type Pattern = {
  second: Field
  minute: Field
  hour: Field
  dayOfMonth: Field
  month: Field
  dayOfWeek: Field
  /** Ascending. Null for every year. */
  years: number[] | null
  /** One matching day field is enough. Otherwise both must match. */
  eitherDay: boolean
  /** Fires once for each time of day that it names, even if a clock change skips or repeats that time. */
  fixedTime: boolean
}

const MAX_LENGTH = 1000

const MACROS = new Map([
  ['@YEARLY', '0 0 1 1 *'],
  ['@ANNUALLY', '0 0 1 1 *'],
  ['@MONTHLY', '0 0 1 * *'],
  ['@WEEKLY', '0 0 * * 0'],
  ['@DAILY', '0 0 * * *'],
  ['@MIDNIGHT', '0 0 * * *'],
  ['@HOURLY', '0 * * * *'],
])

const ZONE_PREFIX = /^\s*(?:CRON_)?TZ=(?:"([^"]*)"|'([^']*)'|(\S*))\s*/i
const WRAPPER = /^CRON ?\( ?(.*?) ?\)$/

const patterns = new LRUCache<string, Pattern>({ max: 20_000 })

/** Throws a ScheduleError for a bad expression. One that was stored without a dialect is standard. */
export function patternOf(expression: string, dialect: Dialect | null = null): Pattern {
  const key = dialect && dialect !== 'STANDARD' ? `${dialect}\0${expression}` : expression
  let pattern = patterns.get(key)
  if (!pattern) {
    pattern = parse(expression, dialect ?? 'STANDARD')
    patterns.set(key, pattern)
  }
  return pattern
}

export function normalizeExpression(expression: string): string {
  return expression.trim().replace(/\s+/g, ' ').toUpperCase()
}

/** Takes the `CRON_TZ=` prefix and EventBridge's `cron(…)` from around the fields. */
export function splitExpression(expression: string): { zone: string | null; isWrapped: boolean; fields: string[] } {
  if (expression.length > MAX_LENGTH) refuse(`The expression is longer than ${MAX_LENGTH} characters`)
  const [prefix = '', ...zones] = ZONE_PREFIX.exec(expression) ?? []
  const text = normalizeExpression(expression.slice(prefix.length))
  const bare = text.replace(WRAPPER, '$1')
  return { zone: prefix ? zones.join('') : null, isWrapped: bare !== text, fields: bare === '' ? [] : bare.split(' ') }
}

function parse(expression: string, dialect: Dialect): Pattern {
  const { fields, isWrapped } = splitExpression(expression)
  if (isWrapped && dialect !== 'EVENTBRIDGE') refuse(`cron(…) is EventBridge's form, but the dialect is ${dialect}`)
  const [second = '', minute = '', hour = '', dayOfMonth = '', month = '', dayOfWeek = '', year = '*'] =
    dialect === 'STANDARD' ? standardFields(fields) : quartzFields(fields, dialect)
  const pattern = {
    second: parseField('second', second),
    minute: parseField('minute', minute),
    hour: parseField('hour', hour),
    dayOfMonth: parseField('dayOfMonth', dayOfMonth),
    month: parseField('month', month),
    dayOfWeek: parseField('dayOfWeek', dayOfWeek),
    years: yearsOf(year),
    eitherDay: false,
    fixedTime: false,
  }
  pattern.eitherDay = !pattern.dayOfMonth.starred && !pattern.dayOfWeek.starred
  pattern.fixedTime = !pattern.minute.starred && !pattern.hour.starred
  return pattern
}

function standardFields(fields: string[]): string[] {
  const text = fields.join(' ')
  if (text.startsWith('@') && !MACROS.has(text)) {
    const known = [...MACROS.keys()].join(', ')
    refuse(`${quote(text.toLowerCase())} is an unsupported macro; use one of ${known.toLowerCase()}`)
  }
  const texts = MACROS.get(text)?.split(' ') ?? fields
  if (texts.length === 5) return ['0', ...texts]
  if (texts.length === 6) return texts
  const quartz = texts.length === 7 ? "; Quartz's seven have a ? in one of the day fields" : ''
  refuse(
    `The expression needs 5 or 6 fields ([second] minute hour day-of-month month day-of-week), but has ${texts.length}${quartz}`,
  )
}

function refuse(message: string): never {
  throw new ScheduleError('expression', message)
}
