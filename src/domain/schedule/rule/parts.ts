// Reads the parts of an RRULE.
import { quote } from '../types.ts'
import { type Moment, readMoment, refuse } from './moment.ts'

const FREQUENCIES = ['SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY'] as const
const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA']

export type Frequency = (typeof FREQUENCIES)[number]

/** Sunday is 0. `place` counts that weekday within the month or year, from the end if negative; 0 is every one. */
export type Weekday = { weekday: number; place: number }

/** Where a list may count from the end, it has no zero. */
const LISTS = {
  BYSECOND: { min: 0, max: 59 },
  BYMINUTE: { min: 0, max: 59 },
  BYHOUR: { min: 0, max: 23 },
  BYMONTHDAY: { min: -31, max: 31 },
  BYYEARDAY: { min: -366, max: 366 },
  BYWEEKNO: { min: -53, max: 53 },
  BYMONTH: { min: 1, max: 12 },
  BYSETPOS: { min: -366, max: 366 },
}

/** By the standard's names. Each list ascends. */
export type Parts = Partial<Record<keyof typeof LISTS, number[]>> & {
  FREQ: Frequency
  INTERVAL: number
  WKST: number
  BYDAY?: Weekday[]
  COUNT?: number
  UNTIL?: Moment
}

export function readParts(text: string): Parts {
  const given: Partial<Parts> = {}
  for (const part of text.replace(/\s/g, '').toUpperCase().split(';')) {
    if (part === '') continue
    const [name = '', value = '', ...more] = part.split('=')
    if (value === '' || more.length > 0) refuse(`Cannot read ${quote(part)}; parts are NAME=value, with ; between them`)
    if (name in given) refuse(`The rule has ${name} twice`)
    if (name === 'FREQ') given.FREQ = FREQUENCIES[indexIn(FREQUENCIES, name, value)]
    else if (name === 'INTERVAL' || name === 'COUNT') given[name] = readNumber(name, value, 1, 999_999_999)
    else if (name === 'UNTIL') given.UNTIL = readMoment(name, value, null)
    else if (name === 'WKST') given.WKST = indexIn(WEEKDAYS, name, value)
    else if (name === 'BYDAY') given.BYDAY = [...new Set(value.split(','))].map(readWeekday)
    else if (isList(name)) given[name] = readList(name, value)
    else refuse(`${quote(name)} is no part of an RFC 5545 rule`)
  }
  const { FREQ = refuse('The rule needs a FREQ, as in FREQ=WEEKLY;BYDAY=TU'), INTERVAL = 1, WKST = 1 } = given
  const parts = Object.assign(given, { FREQ, INTERVAL, WKST })
  requireFit(parts)
  return parts
}

const isList = (name: string): name is keyof typeof LISTS => Object.hasOwn(LISTS, name)

function indexIn(known: readonly string[], name: string, value: string): number {
  const index = known.indexOf(value)
  return index >= 0 ? index : refuse(`Cannot read ${quote(value)} in ${name}; use one of ${known.join(', ')}`)
}

function readNumber(name: string, text: string, min: number, max: number): number {
  const value = /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN
  if (value >= min && value <= max && (value !== 0 || min === 0)) return value
  const range = min < 0 ? `from 1 to ${max}, or from -1 to ${min} to count from the end` : `from ${min} to ${max}`
  refuse(`${quote(text)} in ${name} must be a whole number ${range}`)
}

function readList(name: keyof typeof LISTS, text: string): number[] {
  const values = text.split(',').map((item) => readNumber(name, item, LISTS[name].min, LISTS[name].max))
  return values.length > 1 ? [...new Set(values)].sort((a, b) => a - b) : values
}

function readWeekday(text: string): Weekday {
  const place = /^[+-]?\d+/.exec(text)?.[0] ?? ''
  const weekday = indexIn(WEEKDAYS, 'BYDAY', text.slice(place.length))
  return { weekday, place: place ? readNumber('BYDAY', place, -53, 53) : 0 }
}

/** The combinations that the standard forbids, and gives no meaning. */
function requireFit({ FREQ, COUNT, UNTIL, BYDAY, BYMONTHDAY, BYYEARDAY, BYWEEKNO }: Parts): void {
  if (COUNT && UNTIL) refuse('A rule ends by COUNT or by UNTIL, not both')
  if (BYWEEKNO && FREQ !== 'YEARLY') refuse('BYWEEKNO goes only with FREQ=YEARLY')
  if (BYMONTHDAY && FREQ === 'WEEKLY') refuse('BYMONTHDAY does not go with FREQ=WEEKLY; use FREQ=MONTHLY')
  if (BYYEARDAY && (FREQ === 'DAILY' || FREQ === 'WEEKLY' || FREQ === 'MONTHLY')) {
    refuse(`BYYEARDAY does not go with FREQ=${FREQ}; use FREQ=YEARLY`)
  }
  if (BYDAY?.some(({ place }) => place) && (BYWEEKNO || (FREQ !== 'MONTHLY' && FREQ !== 'YEARLY'))) {
    refuse('A numbered BYDAY, such as 2TU, goes only with FREQ=MONTHLY, or FREQ=YEARLY without BYWEEKNO')
  }
}
