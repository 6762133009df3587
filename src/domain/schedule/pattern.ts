import { LRUCache } from 'lru-cache'
import { type Field, parseField } from './field.ts'
import { CronError, quote } from './types.ts'

/** A parsed cron expression. */
export type Pattern = {
  second: Field
  minute: Field
  hour: Field
  dayOfMonth: Field
  month: Field
  dayOfWeek: Field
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

const patterns = new LRUCache<string, Pattern>({ max: 20_000, memoMethod: (expression) => parse(expression) })

/** Throws a CronError for a bad expression. */
export function patternOf(expression: string): Pattern {
  return patterns.get(expression) ?? patterns.memo(expression)
}

export function normalizeExpression(expression: string): string {
  return expression.trim().replace(/\s+/g, ' ').toUpperCase()
}

function parse(expression: string): Pattern {
  const [second = '', minute = '', hour = '', dayOfMonth = '', month = '', dayOfWeek = ''] = sixFields(expression)
  const pattern = {
    second: parseField('second', second),
    minute: parseField('minute', minute),
    hour: parseField('hour', hour),
    dayOfMonth: parseField('dayOfMonth', dayOfMonth),
    month: parseField('month', month),
    dayOfWeek: parseField('dayOfWeek', dayOfWeek),
    eitherDay: false,
    fixedTime: false,
  }
  pattern.eitherDay = !pattern.dayOfMonth.starred && !pattern.dayOfWeek.starred
  pattern.fixedTime = !pattern.minute.starred && !pattern.hour.starred
  return pattern
}

function sixFields(expression: string): string[] {
  if (expression.length > MAX_LENGTH) {
    throw new CronError('expression', `The expression is longer than ${MAX_LENGTH} characters`)
  }
  const text = normalizeExpression(expression)
  if (text.startsWith('@') && !MACROS.has(text)) {
    const known = [...MACROS.keys()].join(', ').toLowerCase()
    throw new CronError('expression', `${quote(expression.trim())} is an unsupported macro; use one of ${known}`)
  }
  const texts = text === '' ? [] : (MACROS.get(text) ?? text).split(' ')
  if (texts.length === 5) return ['0', ...texts]
  if (texts.length === 6) return texts
  throw new CronError(
    'expression',
    `The expression needs 5 or 6 fields ([second] minute hour day-of-month month day-of-week), but has ${texts.length}`,
  )
}
