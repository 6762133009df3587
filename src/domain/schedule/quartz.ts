// Rewrites the fields of Quartz, and of EventBridge, which follows it, as the standard fields that mean the same.
import { withShortNames } from './field.ts'
import { quote, ScheduleError } from './types.ts'

const WEEKDAYS = 'SUN MON TUE WED THU FRI SAT'.split(' ')
export const YEARS = { first: 1970, last: 2199 }

const SHAPES = {
  QUARTZ: {
    counts: [6, 7],
    needs: 'Quartz needs 6 or 7 fields (second minute hour day-of-month month day-of-week [year])',
  },
  EVENTBRIDGE: { counts: [6], needs: 'EventBridge needs 6 fields (minute hour day-of-month month day-of-week year)' },
}

/** Seconds first, and the year last. */
export function quartzFields(given: string[], dialect: keyof typeof SHAPES): string[] {
  const { counts, needs } = SHAPES[dialect]
  if (!counts.includes(given.length)) refuse(`${needs}, but the expression has ${given.length}`)
  const fields = (dialect === 'QUARTZ' ? given : ['0', ...given]).map(withShortNames)
  if (fields.join('').split('?').length !== 2 || (fields[3] !== '?' && fields[5] !== '?')) {
    refuse('In Quartz and EventBridge, exactly one of the two day fields is ?, and no other field has one')
  }
  const stepped = fields.find((field) => /[A-Z]{3}\//.test(field))
  if (stepped) refuse(`Quartz ignores a step after a name, as in ${quote(stepped)}; write numbers, or list the names`)
  // `0/5` is how these two say `*/5`, which matters when the clocks change.
  const starred = fields.map((field, index) => field.replace(index < 3 ? /^0?\// : /^\//, '*/'))
  return starred.with(5, starred[5] === '?' ? '?' : (starred[5] ?? '').split(',').map(standardWeekdays).join())
}

/** Quartz counts from Sunday as 1, to Saturday as 7, which `L` alone also means. */
function standardWeekdays(item: string): string {
  if (item === 'L') return 'SAT'
  const closed = item.replace(/^\*\//, '1/').replace(/^(\d+)\//, '$1-7/')
  return closed.replace(/(?<![#/\d])\d+/g, (digits) => {
    const name = WEEKDAYS[Number(digits) - 1]
    return name ?? refuse(`Value for day of week out of range: ${quote(item)} is not within 1-7, where 1 is Sunday`)
  })
}

/** Null for every year. */
export function yearsOf(field: string): number[] | null {
  if (field === '*') return null
  const years = field.split(',').flatMap((item) => {
    const [, from, to, step] = /^(?:\*|(\d+)(?:-(\d+))?)(?:\/0*([1-9]\d*))?$/.exec(item) ?? refuseYear(item)
    const first = Number(from ?? YEARS.first)
    const last = Number(to ?? (from && !step ? from : YEARS.last))
    if (first < YEARS.first || last > YEARS.last || first > last) refuseYear(item)
    const every = Number(step ?? 1)
    return Array.from({ length: Math.floor((last - first) / every) + 1 }, (_, index) => first + index * every)
  })
  return [...new Set(years)].sort((a, b) => a - b)
}

function refuseYear(item: string): never {
  refuse(`Cannot read ${quote(item)} in the year field; expected *, or years from ${YEARS.first} to ${YEARS.last}`)
}

function refuse(message: string): never {
  throw new ScheduleError('expression', message)
}
