// Other schedulers' expressions that would parse here, and mean something else.
import { normalizeExpression, patternOf } from './pattern.ts'

const WEEKDAYS = 'SUN MON TUE WED THU FRI SAT'.split(' ')

/** If the expression is in another dialect, a sentence that names it and says what to write instead. */
export function dialectFlaw(expression: string): string | null {
  if (!expression.includes('?')) return null
  const fields = normalizeExpression(expression)
    .replace(/^CRON\((.*)\)$/, '$1')
    .split(' ')
  if (fields.length !== 5 && fields.length !== 6) return null
  const hasSix = fields.length === 6
  if (hasSix && (fields[2] === '?' || fields[4] === '?')) return eventBridge(fields)
  const dayFields = [fields.length - 3, fields.length - 1]
  if (fields.some((field, index) => field.includes('?') && !dayFields.includes(index))) {
    return 'A ? means "any day", as in Quartz, and belongs only in the two day fields; elsewhere write * or a value'
  }
  // After # a number counts weeks, and a step within a named range is the same in every dialect.
  const hasNumberedDays = /\d/.test(fields[5]?.replace(/#\d|-[A-Z]{3}\/\d+/g, '') ?? '')
  return hasNumberedDays ? quartzOrSpring(fields) : null
}

function eventBridge([minute, hour, date, month, weekdays = '', year]: string[]): string {
  const plain = [minute, hour, date, month, named(weekdays, 1)].join(' ').replaceAll('?', '*')
  const advice = isReadable(plain) ? `"${plain}"` : 'five fields, with * for ? and the weekdays by name'
  const years = year === '*' ? '' : ', and give the years as startAt and endAt'
  return `This is an EventBridge expression (minute first, year last), but six fields start with seconds here; write ${advice}${years}`
}

function quartzOrSpring(fields: string[]): string {
  const [quartz = '', spring = ''] = [1, 0].map((sunday) => fields.with(5, named(fields[5] ?? '', sunday)).join(' '))
  const advice =
    isReadable(quartz) && isReadable(spring) && !fields[5]?.includes('/')
      ? `"${quartz}" if it is from Quartz, or "${spring}" if it is from Spring`
      : 'the weekdays by name, such as MON-FRI'
  return `Quartz counts weekdays from Sunday as 1, and Spring from Monday as 1; write ${advice}`
}

/** Replaces the numbers of weekdays with their names, given the number of Sunday. */
function named(weekdays: string, sunday: number): string {
  return weekdays.replace(/(?<![#/\d])\d+/g, (digits) => {
    const day = Number(digits)
    return (day <= 7 && WEEKDAYS[(day - sunday) % 7]) || '!'
  })
}

function isReadable(expression: string): boolean {
  try {
    return Boolean(patternOf(expression))
  } catch {
    return false
  }
}
