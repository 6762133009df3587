import { describeRepeats, hourRanges, listTimes } from '../describe-times.ts'
import type { RecurrenceSchedule } from '../types.ts'
import { amount, instant, list, monthsInWords, numbered, ordinal, runs, WEEKDAYS } from '../words.ts'
import { timeOf } from './moment.ts'
import { recurrenceOf } from './recurrence.ts'
import { PERIOD_SECONDS, type Rule } from './rule.ts'
import { timesInPeriod } from './times.ts'

const UNITS = {
  SECONDLY: 'second',
  MINUTELY: 'minute',
  HOURLY: 'hour',
  DAILY: 'day',
  WEEKLY: 'week',
  MONTHLY: 'month',
  YEARLY: 'year',
}
const MOST_DATES_LISTED = 3

/** Without the schedule's own bounds. */
export function describeRecurrence(schedule: RecurrenceSchedule): string {
  const { zone, startsAt, expansion, until, added, exdates } = recurrenceOf(schedule)
  const at = (time: number) => instant(time * 1000)
  if (!expansion) return `at ${some(added.map(at))}`
  const { rule } = expansion
  const excluded = exdates.map((moment) => (moment.isDate ? at(moment.wall).slice(0, 10) : at(timeOf(moment, zone))))
  const clauses = [
    `${describeRule(rule)} (${zone.name})`,
    rule.COUNT && (rule.COUNT === 1 ? 'once' : `${rule.COUNT} times`),
    startsAt !== null && `${schedule.startAt === null ? 'from' : 'counted from'} ${at(startsAt)}`,
    rule.UNTIL && `until ${at(until)}`,
    added.length > 0 && `also at ${some(added.map(at))}`,
    excluded.length > 0 && `except ${some([...new Set(excluded)])}`,
  ]
  return clauses.filter(Boolean).join(', ')
}

function some(dates: string[]): string {
  const more = dates.length - MOST_DATES_LISTED
  return list(more > 0 ? [...dates.slice(0, MOST_DATES_LISTED), `${more} more`] : dates)
}

function describeRule(rule: Rule): string {
  const { FREQ, INTERVAL, BYMONTH, BYSETPOS, BYWEEKNO, WKST } = rule
  const every = `every ${amount(INTERVAL, UNITS[FREQ])}`
  const inMonths = BYMONTH ? `in ${monthsInWords(BYMONTH)}` : ''
  const pickedDays = describePickedDays(rule)
  const days = pickedDays ?? describeDays(rule)
  const picks = BYSETPOS && !pickedDays && `but of these only the ${places(BYSETPOS)} in each ${UNITS[FREQ]}`
  const weeksMatter = BYWEEKNO || (FREQ === 'WEEKLY' && (BYSETPOS || (INTERVAL > 1 && rule.BYDAY?.length !== 1)))
  const weeks = weeksMatter && WKST !== 1 && `with weeks starting on ${WEEKDAYS[WKST]}`
  const only = FREQ !== 'YEARLY' && inMonths && `only ${inMonths}`
  if (PERIOD_SECONDS[FREQ])
    return join(', ', every + describeWithinPeriod(rule), picks, ...describeLimits(rule), days, only)

  const times = { hour: rule.BYHOUR ?? [], minute: rule.BYMINUTE ?? [], second: rule.BYSECOND ?? [] }
  const listed = listTimes(times)
  const when = join(' ', every, FREQ === 'YEARLY' && inMonths, days)
  const whole = listed ? join(days.includes(', but') ? ', ' : ' ', when, listed) : `${when}, ${describeRepeats(times)}`
  return join(', ', whole, only, picks, weeks)
}

const join = (separator: string, ...texts: (string | false | undefined)[]) => texts.filter(Boolean).join(separator)

/** Those from the start come first. */
const inOrder = (values: number[]) => values.toSorted((a, b) => Math.sign(b) - Math.sign(a) || a - b)

const places = (values: number[]) => list(inOrder(values).map(ordinal))

/** Such as "days 1 and 15 and the last day". */
function counted(unit: string, values: number[]): string {
  const [fromStart, fromEnd] = [values.filter((value) => value > 0), values.filter((value) => value < 0)]
  return join(
    ' and ',
    fromStart.length > 0 && numbered(unit, fromStart),
    fromEnd.length > 0 && `the ${places(fromEnd)} ${unit}`,
  )
}

function weekdayNames({ FREQ, BYDAY = [], BYMONTH }: Rule): string[] {
  // From Monday, so that a weekend reads "Saturday and Sunday".
  const plain = [...new Set(BYDAY.filter(({ place }) => !place).map(({ weekday }) => weekday || 7))].sort()
  const within = FREQ === 'YEARLY' && !BYMONTH ? ' of the year' : ''
  return [
    ...runs(plain, (weekday) => `${WEEKDAYS[weekday % 7]}`),
    ...BYDAY.filter(({ place }) => place).map(
      ({ place, weekday }) => `the ${ordinal(place)} ${WEEKDAYS[weekday]}${within}`,
    ),
  ]
}

/** Empty for every day. */
function describeDays(rule: Rule): string {
  const { FREQ, BYDAY, BYMONTH, BYMONTHDAY, BYYEARDAY, BYWEEKNO } = rule
  const ofMonth =
    FREQ === 'MONTHLY' || (FREQ === 'YEARLY' && BYMONTH) ? '' : FREQ === 'YEARLY' ? ' of each month' : ' of the month'
  const dates = [
    BYYEARDAY && `${counted('day', BYYEARDAY)} of the year`,
    BYMONTHDAY && counted('day', BYMONTHDAY) + ofMonth,
  ].filter(Boolean)
  const [main = BYDAY ? list(weekdayNames(rule)) : BYWEEKNO && 'every day', ...conditions] = dates
  if (BYDAY && dates.length > 0) conditions.push(list(weekdayNames(rule), 'or'))
  const onlyIf = conditions.length > 0 ? `, but only if it is ${conditions.join(', and also ')}` : ''
  return main ? `on ${main}${BYWEEKNO ? ` in ${counted('week', BYWEEKNO)}` : ''}${onlyIf}` : ''
}

/** "On the last weekday", where BYSETPOS plainly picks among the weekdays of a month. */
function describePickedDays(rule: Rule): string | null {
  const { FREQ, BYSETPOS, BYDAY, BYMONTHDAY } = rule
  const isPlain = FREQ === 'MONTHLY' && !BYMONTHDAY && BYDAY?.every(({ place }) => !place)
  if (!BYSETPOS || !isPlain || timesInPeriod(rule).length > 1) return null
  const names = list(weekdayNames(rule), 'or')
  const day = { 'Monday to Friday': 'weekday', 'Monday to Sunday': 'day' }[names]
  return `on the ${places(BYSETPOS)} ${day ?? (BYDAY?.length === 1 ? names : `day that is ${names}`)}`
}

function describeWithinPeriod({ FREQ, BYMINUTE = [], BYSECOND = [] }: Rule): string {
  const seconds = FREQ !== 'SECONDLY' && BYSECOND.some(Boolean) && numbered('second', BYSECOND)
  const within = join(
    ' of ',
    seconds,
    FREQ === 'HOURLY' && (seconds || BYMINUTE.some(Boolean)) && numbered('minute', BYMINUTE),
  )
  return within && ` at ${within}`
}

function describeLimits({ FREQ, BYHOUR, BYMINUTE, BYSECOND }: Rule) {
  return [
    FREQ === 'SECONDLY' && BYSECOND && `only at ${numbered('second', BYSECOND)}`,
    FREQ !== 'HOURLY' && BYMINUTE && `only in ${numbered('minute', BYMINUTE)}`,
    BYHOUR && `during ${list(hourRanges(BYHOUR))}`,
  ]
}
