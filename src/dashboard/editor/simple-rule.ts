// The rules that the editor's controls can say, and their text.

export const WEEKDAYS = {
  MO: 'Monday',
  TU: 'Tuesday',
  WE: 'Wednesday',
  TH: 'Thursday',
  FR: 'Friday',
  SA: 'Saturday',
  SU: 'Sunday',
}

const WORKING_DAYS = 'MO,TU,WE,TH,FR'

/** What the controls hold, as typed. */
export interface SimpleRule {
  frequency: string
  interval: string
  /** Of a week. */
  weekdays: string[]
  /** In a month: `DATE`, or which of the `day`s, with -1 for the last. */
  place: string
  /** A weekday's code, `WEEKDAY` for any of Monday to Friday, or `DAY` for any at all. */
  day: string
  date: string
  month: string
  time: string
}

export const USUAL_RULE: SimpleRule = {
  frequency: 'WEEKLY',
  interval: '1',
  weekdays: ['MO'],
  place: 'DATE',
  day: 'MO',
  date: '1',
  month: '1',
  time: '09:00',
}

function dayInMonth({ place, day, date }: SimpleRule): string {
  if (place === 'DATE') return `BYMONTHDAY=${date}`
  if (day === 'DAY') return `BYMONTHDAY=${place}`
  return day === 'WEEKDAY' ? `BYDAY=${WORKING_DAYS};BYSETPOS=${place}` : `BYDAY=${place}${day}`
}

export function ruleText(rule: SimpleRule): string {
  const { frequency, interval, weekdays, month, time } = rule
  const [hour = '', minute = ''] = time ? time.split(':').map(Number) : []
  const parts = [
    `FREQ=${frequency}`,
    interval !== '1' && `INTERVAL=${interval}`,
    frequency === 'WEEKLY' && `BYDAY=${Object.keys(WEEKDAYS).filter((day) => weekdays.includes(day))}`,
    frequency === 'YEARLY' && `BYMONTH=${month}`,
    (frequency === 'MONTHLY' || frequency === 'YEARLY') && dayInMonth(rule),
    `BYHOUR=${hour};BYMINUTE=${minute};BYSECOND=0`,
  ]
  return parts.filter(Boolean).join(';')
}

const partsOf = (text: string): Partial<Record<string, string>> => {
  const parts = text
    .trim()
    .toUpperCase()
    .replace(/^RRULE:/, '')
    .split(';')
  return { INTERVAL: '1', BYSECOND: '0', ...Object.fromEntries(parts.filter(Boolean).map((part) => part.split('='))) }
}

const essenceOf = (text: string) =>
  Object.entries(partsOf(text))
    .map(([name, value]) => `${name}=${value?.split(',').sort()}`)
    .sort()
    .join(';')

/** Null if the controls cannot say all that the text does. */
export function readRule(text: string): SimpleRule | null {
  const { FREQ = '', INTERVAL = '', BYDAY = '', BYMONTHDAY, BYSETPOS, BYMONTH, BYHOUR, BYMINUTE } = partsOf(text)
  const rule = { ...USUAL_RULE, frequency: FREQ, interval: INTERVAL }
  const [, place, day] = /^([1-4]|-1)([A-Z]{2})$/.exec(BYDAY) ?? []
  if (FREQ === 'WEEKLY') rule.weekdays = BYDAY.split(',')
  else if (place && day && day in WEEKDAYS) Object.assign(rule, { place, day })
  else if (/^([1-4]|-1)$/.test(BYSETPOS ?? '')) Object.assign(rule, { place: BYSETPOS, day: 'WEEKDAY' })
  else if (BYMONTHDAY === '-1') Object.assign(rule, { place: '-1', day: 'DAY' })
  else if (/^([1-9]|[12]\d|3[01])$/.test(BYMONTHDAY ?? '')) rule.date = String(BYMONTHDAY)
  if (/^([1-9]|1[0-2])$/.test(BYMONTH ?? '')) rule.month = String(BYMONTH)
  rule.time = BYHOUR && BYMINUTE ? `${BYHOUR.padStart(2, '0')}:${BYMINUTE.padStart(2, '0')}` : ''
  const isOffered = /^(DAI|WEEK|MONTH|YEAR)LY$/.test(FREQ) && /^(([01]\d|2[0-3]):[0-5]\d)?$/.test(rule.time)
  return isOffered && essenceOf(ruleText(rule)) === essenceOf(text) ? rule : null
}
