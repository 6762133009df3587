import { DAY, firstDayOf } from './dates.ts'
import { strayQuestionMark } from './dialect.ts'
import { type Unit, withShortNames, wrappedValues } from './field.ts'
import { looksLikeRule, otherNotation } from './other-notations.ts'
import { patternOf, splitExpression } from './pattern.ts'
import { YEARS } from './quartz.ts'
import { type Dialect, quote, ScheduleError } from './types.ts'
import { firstMatch } from './wall-clock.ts'
import { zoneOf } from './zone.ts'

type Flaw = Pick<ScheduleError, 'field' | 'message'>

// These years also hold every calendar there is: common and leap, starting on each day of the week.
const ALL_YEARS = [firstDayOf(YEARS.first, 1) * DAY, firstDayOf(YEARS.last + 1, 1) * DAY] as const

const CRONTAB_UNITS: Unit[] = ['minute', 'hour', 'dayOfMonth', 'month', 'dayOfWeek']

/** Throws a ScheduleError unless a new job may have this expression. */
export function requireCron(expression: string, dialect: Dialect): void {
  const flaw = looksLikeRule(expression)
    ? 'This is a recurrence rule, not a cron expression; give it as the rule of a recurrence schedule'
    : (otherNotation(expression) ?? (dialect === 'STANDARD' && strayQuestionMark(expression)))
  if (flaw) throw new ScheduleError('expression', flaw)
  if (firstMatch(patternOf(expression, dialect), ...ALL_YEARS) === null) {
    throw new ScheduleError('expression', 'The expression never occurs: none of its months has such a day')
  }
}

/** What is wrong with a standard expression or its zone, or null. */
export function checkCron(expression: string, timezone: string): Flaw | null {
  try {
    requireCron(expression, 'STANDARD')
    zoneOf(timezone)
    return null
  } catch (error) {
    if (error instanceof ScheduleError) return { field: error.field, message: error.message }
    throw error
  }
}

/** Also finds fault with the forms that we read and cron does not, as a job must not fire where its line never did. */
export function checkCrontabLine(expression: string, timezone: string): Flaw | null {
  const flaw = checkCron(expression, timezone)
  if (flaw || expression.startsWith('@')) return flaw
  const { fields } = splitExpression(expression)
  const [message] = CRONTAB_UNITS.flatMap((unit, index) =>
    (fields[index] ?? '').split(',').flatMap((item) => beyondCron(unit, item) ?? []),
  )
  return message ? { field: 'expression', message } : null
}

function beyondCron(unit: Unit, item: string): string | null {
  if (item !== withShortNames(item)) return `Cron knows only three-letter names, not ${quote(item)}`
  if (unit === 'dayOfMonth' && /W|L-/.test(item)) return `Cron cannot read ${quote(item)}, which is Quartz's notation`
  // Some crons read these, so the import only remarks on them.
  const endsOnSunday = unit === 'dayOfWeek' && /-SUN\b/.test(item)
  if (endsOnSunday || !wrappedValues(unit, item)) return null
  return `${quote(item)} is a reversed range, which cron does not wrap around; list two ranges`
}
