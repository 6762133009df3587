import { CronExpressionParser } from 'cron-parser'
import { LRUCache } from 'lru-cache'
import { quote, ScheduleError } from './types.ts'
import { MONTHS, WEEKDAYS } from './words.ts'

export type Field = {
  /** Ascending. Sunday is 0. */
  values: number[]
  /** For each number up to one past the field's maximum, how many of `values` are smaller. */
  below: number[]
  /** Days that move with the month: `L`, `L-2`, `15W` and `LW` as days of the month; `5L` and `1#2` as days of the week. */
  floating: Set<string>
  /** Whether the text starts with `*`, which is what the day and clock-change rules ask. */
  starred: boolean
}

const UNITS = {
  second: { label: 'second', min: 0, max: 59, examples: '5, 1-5 or */15' },
  minute: { label: 'minute', min: 0, max: 59, examples: '5, 1-5 or */15' },
  hour: { label: 'hour', min: 0, max: 23, examples: '9, 9-17 or */2' },
  dayOfMonth: { label: 'day of month', min: 1, max: 31, examples: '1, 1-7, */2, L, L-2, 15W or LW' },
  month: { label: 'month', min: 1, max: 12, examples: '1, JAN-MAR or */3' },
  dayOfWeek: { label: 'day of week', min: 0, max: 7, examples: '1, MON-FRI, 5L or 1#2' },
}

export type Unit = keyof typeof UNITS

const FULL_NAME = new RegExp(`\\b(${[...MONTHS, ...WEEKDAYS].join('|').toUpperCase()})(?=L?\\b)`, 'g')
const FLOATING_DATE = /^(L(-([1-9]|[12]\d|30))?W?|([1-9]|[12]\d|3[01])W)$/

const fields = new LRUCache<string, Field>({ max: 5000 })

/** Parses one field's text, in upper case. Expressions are many but their fields few, so the cache is here. */
export function parseField(unit: Unit, text: string): Field {
  const key = `${unit} ${text}`
  let field = fields.get(key)
  if (!field) {
    field = text.includes(',') ? parseList(unit, text) : parseItem(unit, withShortNames(text))
    fields.set(key, field)
  }
  return field
}

export const withShortNames = (text: string) => text.replace(FULL_NAME, (name) => name.slice(0, 3))

export function has(field: Field, value: number): boolean {
  return field.below[value] !== field.below[value + 1]
}

// Item by item, because cron-parser refuses a list whose items overlap.
function parseList(unit: Unit, text: string): Field {
  const members = text.split(',').flatMap((item) => {
    const { values, floating } = parseField(unit, item)
    return [...values, ...floating]
  })
  return toField(unit, text, members)
}

function parseItem(unit: Unit, item: string): Field {
  const unpadded = item.replace(/\b0+(?=\d)/, '').replace(/^L-0/, 'L')
  if (unit === 'dayOfMonth' && FLOATING_DATE.test(unpadded)) return toField(unit, item, [unpadded])
  // cron-parser would accept these: it fills in a missing field, and draws a random value for H.
  if (item === '' || /^H\b|^LW$/.test(item)) throw refusal(unit, item)
  const wrapped = wrappedValues(unit, item)
  if (wrapped) return toField(unit, item, wrapped)
  const expression = Object.keys(UNITS).map((other) => (other === unit ? item : '1'))
  let parsed: { values: readonly (number | string)[]; nthDay?: number }
  try {
    parsed = CronExpressionParser.parse(expression.join(' ')).fields[unit]
  } catch {
    throw refusal(unit, item)
  }
  const members = parsed.values.map((value) => {
    if (unit !== 'dayOfWeek') return value
    const weekday = Number.parseInt(String(value), 10) % 7
    if (typeof value === 'string') return `${weekday}L`
    return parsed.nthDay ? `${weekday}#${parsed.nthDay}` : weekday
  })
  return toField(unit, item, members)
}

/** The values of a range that runs over the field's end, such as `22-2`. Null for any other item. */
export function wrappedValues(unit: Unit, item: string): number[] | null {
  const [, from, to, step = 1] = /^(\d+|[A-Z]{3})-(\d+|[A-Z]{3})(?:\/0*([1-9]\d*))?$/.exec(item) ?? []
  if (!from || !to) return null
  const [first = 0, last = 0] = [from, to].map((end) => parseField(unit, end).values[0])
  const isWeek = unit === 'dayOfWeek'
  // Sunday is both 0 and 7, so a range that ends on 7 never wraps, and one that starts on it does.
  if (isWeek ? Number(to) === 7 || (Number(from) === 7 ? 7 : first) <= last : first <= last) return null
  const { min, max } = UNITS[unit]
  const cycle = isWeek ? 7 : max - min + 1
  const length = Math.floor(((last - first + cycle) % cycle) / Number(step)) + 1
  return Array.from({ length }, (_, index) => min + ((first - min + index * Number(step)) % cycle))
}

function toField(unit: Unit, text: string, members: (number | string)[]): Field {
  const values = [...new Set(members.filter((member) => typeof member === 'number'))].sort((a, b) => a - b)
  const below = [0]
  for (let value = 0, count = 0; value <= UNITS[unit].max; value++) {
    if (values[count] === value) count++
    below.push(count)
  }
  const floating = new Set(members.filter((member) => typeof member === 'string'))
  return { values, below, floating, starred: /^[*?]/.test(text) }
}

function refusal(unit: Unit, item: string): ScheduleError {
  return new ScheduleError('expression', explain(unit, item))
}

// cron-parser's own messages name neither the field nor a way out.
function explain(unit: Unit, item: string): string {
  const { label, min, max, examples } = UNITS[unit]
  const where = `${quote(item)} in the ${label} field`
  if (item === '') return `The list in the ${label} field has an empty item; put no blank after a comma`
  if (/^H\b/.test(item)) return `H is not supported (${where}); choose a value, and spread load with jitterSeconds`
  if (/\/0+$/.test(item)) return `The step is zero (${where})`
  const [range = ''] = item.split(/[/#]/)
  if (range.match(/\d+/g)?.some((digits) => Number(digits) < min || Number(digits) > max)) {
    return `Value for ${label} out of range: ${quote(item)} is not within ${min}-${max}`
  }
  return `Cannot read ${where}; expected something like ${examples}`
}
