// Tells the dialects of cron apart.

import { describePattern } from './describe-cron.ts'
import { withShortNames } from './field.ts'
import { patternOf, splitExpression } from './pattern.ts'
import { type CronSchedule, type Dialect, ScheduleError } from './types.ts'

const COUNTING = 'Quartz counts weekdays from Sunday as 1, and Spring from Monday as 1.'

/** Throws a ScheduleError if the expression could be of two dialects, with different meanings. */
export function recogniseDialect(expression: string): Dialect {
  const dialect = dialectByShape(expression)
  if (dialect) return dialect
  throw new ScheduleError('dialect', `The expression is ambiguous. ${twoReadings(expression)}`)
}

function dialectByShape(expression: string): Dialect | null {
  const { fields, isWrapped } = splitExpression(expression)
  if (isWrapped) return 'EVENTBRIDGE'
  if (!expression.includes('?')) return 'STANDARD'
  if (fields.length === 7) return 'QUARTZ'
  if (fields.length !== 6) return 'STANDARD'
  if (fields[2] === '?' || fields[4] === '?') return 'EVENTBRIDGE'
  // After # a number counts weeks, and after a named range it is a step.
  const weekdays = withShortNames(fields[5] ?? '').replace(/#\d|-[A-Z]{3}\/\d+/g, '')
  return fields[3] === '?' && /\d|^L$/.test(weekdays) ? null : 'STANDARD'
}

function twoReadings(expression: string): string {
  const [quartz, standard] = (['QUARTZ', 'STANDARD'] as const).map((dialect) => meaning(expression, dialect))
  return `${COUNTING} Give the dialect QUARTZ${quartz} or STANDARD${standard}, or write the weekdays by name`
}

function meaning(expression: string, dialect: Dialect): string {
  try {
    return ` (${describePattern(patternOf(expression, dialect))})`
  } catch {
    return ''
  }
}

/** What is wrong with a standard expression that has a `?` outside its day fields. */
export function strayQuestionMark(expression: string): string | null {
  const { fields } = splitExpression(expression)
  const dayFields = [fields.length - 3, fields.length - 1]
  return fields.some((field, index) => field.includes('?') && !dayFields.includes(index))
    ? 'A ? means "any day", as in Quartz, and belongs only in the two day fields; elsewhere write * or a value'
    : null
}

/** What to do about an expression that was stored as standard cron, but would not be read so today. */
export function misreading({ expression, dialect }: CronSchedule): string | null {
  if (!expression.includes('?') || (dialect ?? 'STANDARD') !== 'STANDARD') return null
  const byShape = dialectByShape(expression)
  if (byShape === 'EVENTBRIDGE') {
    return `This looks like an EventBridge expression (minute first, year last). To have it read as one${meaning(expression, byShape)}, give the dialect EVENTBRIDGE`
  }
  if (byShape !== null || dialect) return strayQuestionMark(expression)
  // Giving it the dialect STANDARD would be no change, so this advice would stay.
  return `${COUNTING} To have it read as Quartz does, give the dialect QUARTZ${meaning(expression, 'QUARTZ')}. If it is right as it is, write the weekdays by name`
}
