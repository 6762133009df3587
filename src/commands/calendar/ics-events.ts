// Runs in a worker thread: ical.js keeps its zones in a global, and never returns from some rules.
import ICAL from 'ical.js'
import type { Events } from '../../domain/calendar/calendar.ts'
import { timeAtClock } from '../../domain/schedule/index.ts'
import { quote } from '../../domain/schedule/types.ts'
import { findRules } from '../../domain/schedule/tzdata.ts'
import { storableText } from '../../domain/storable.ts'
import { DAY, SECOND } from '../../domain/time.ts'

const MAX_EVENTS = 50_000
const TIME_PROPERTIES = ['dtstart', 'dtend', 'rdate', 'exdate', 'recurrence-id']

/** A fault in the file. Its message continues "ics …". */
export class IcsError extends Error {}

const readingOf = ({ year, month, day, hour, minute, second }: ICAL.Time) =>
  Date.UTC(year, month - 1, day, hour, minute, second)

const isKnownZone = (name: string) => name.toUpperCase() === 'UTC' || findRules(name.toUpperCase()) !== undefined

/** A zone by the scheduler's own rules, which are newer than those in any file. */
class KnownZone extends ICAL.Timezone {
  override utcOffset(time: ICAL.Time): number {
    return (readingOf(time) - timeAtClock(this.tzid, readingOf(time))) / SECOND
  }
}

/** Evens out what editors and people do to a file. A line that starts with a blank continues the one before. */
function tidy(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/\n+[ \t]/g, '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) =>
      /^(begin|end|status|rrule|duration):/i.test(line)
        ? line.toUpperCase()
        : // Some programs leave out VALUE=DATE.
          line.replace(/^(dtstart|dtend|rdate|exdate|recurrence-id)(?=:\d{8}(,|$))/i, '$1;VALUE=DATE'),
    )
    .join('\r\n')
}

function calendarsIn(text: string): ICAL.Component[] {
  const tidied = tidy(text)
  if (!tidied.startsWith('BEGIN:VCALENDAR'))
    throw new IcsError('is not an .ics file, which starts with BEGIN:VCALENDAR')
  if (!tidied.endsWith('END:VCALENDAR')) throw new IcsError('is cut short: it does not end with END:VCALENDAR')
  const parsed = ICAL.parse(tidied)
  return (typeof parsed[0] === 'string' ? [parsed] : parsed).map((data: unknown[]) => new ICAL.Component(data))
}

/** ical.js would read an unknown zone as none, and 31 February as a day in March. */
function checkTimes(event: ICAL.Component): void {
  if (!event.hasProperty('dtstart')) throw new Error('it has no DTSTART')
  for (const property of TIME_PROPERTIES.flatMap((name) => event.getAllProperties(name))) {
    const tzid = property.getFirstParameter('tzid')
    if (tzid && isKnownZone(tzid)) ICAL.TimezoneService.register(new KnownZone({ tzid }))
    else if (tzid && !event.getTimeZoneByID(tzid)) throw new Error(`its time zone ${quote(tzid)} is not defined`)
    if (property.type === 'period') throw new Error('an RDATE that is a period is not supported')
    for (const [index, time] of property.getValues().entries()) {
      if (time.toString() !== property.jCal[3 + index])
        throw new Error(`its ${property.name.toUpperCase()} is no real date`)
    }
  }
}

/** ical.js moves a yearly 29 February to 1 March, but rightly leaves out a month that lacks the day. */
function keepLeapDay(rule: ICAL.Recur, { month, day }: ICAL.Time): void {
  const { BYMONTH = [2], BYMONTHDAY = [29], ...others } = rule.parts
  const isPlain = `${BYMONTH} ${BYMONTHDAY}` === '2 29' && Object.keys(others).length === 0
  if (rule.freq !== 'YEARLY' || month !== 2 || day !== 29 || !isPlain) return
  Object.assign(rule, { freq: 'MONTHLY', interval: 12 * rule.interval, parts: {} })
}

/** Each time that an event takes place, up to the end of `lastYear`. */
function* instancesOf(
  event: ICAL.Event,
  lastYear: number,
): Generator<Pick<ICAL.Event, 'startDate' | 'endDate'> & { item: ICAL.Event }> {
  const { component, startDate, endDate } = event
  if (!event.isRecurring()) return yield { startDate, endDate, item: event }
  // Without a rule, ical.js would leave out the first.
  if (!component.hasProperty('rrule')) component.addPropertyWithValue('rdate', startDate)
  for (const rule of component.getAllProperties('rrule')) keepLeapDay(rule.getFirstValue() as ICAL.Recur, startDate)
  const starts = event.iterator()
  for (let start = starts.next(); start && start.year <= lastYear; start = starts.next()) {
    yield event.getOccurrenceDetails(start)
  }
}

/** Each event with those that override one of its repeats. */
function seriesIn(components: ICAL.Component[]): ICAL.Event[] {
  const isOverride = (component: ICAL.Component) => component.hasProperty('recurrence-id')
  const series = components.filter((each) => !isOverride(each)).map((each) => new ICAL.Event(each, { exceptions: [] }))
  const byUid = new Map(series.filter((event) => event.isRecurring()).map((event) => [event.uid, event]))
  for (const override of components.filter(isOverride).map((each) => new ICAL.Event(each))) {
    const main = byUid.get(override.uid)
    if (main) main.relateException(override)
    else series.push(override)
  }
  return series
}

function about<T>(event: ICAL.Component, read: () => T): T {
  try {
    return read()
  } catch (error) {
    const name = String(event.getFirstPropertyValue('summary') ?? '')
    throw new IcsError(`has an event, ${quote(name)}, that cannot be read: ${(error as Error).message}`)
  }
}

export function eventsOf(text: string, lastYear: number): Events {
  const events: Events = { days: [], times: [], clockTimes: [] }
  let count = 0
  for (const calendar of calendarsIn(text)) {
    const named = String(calendar.getFirstPropertyValue('x-wr-timezone') ?? '')
    const usualZone = isKnownZone(named) ? named : undefined
    for (const zone of calendar.getAllSubcomponents('vtimezone')) {
      if (isKnownZone(String(zone.getFirstPropertyValue('tzid')))) calendar.removeSubcomponent(zone)
    }

    function add(start: ICAL.Time, end: ICAL.Time, name?: string): void {
      const isFloating = (time: ICAL.Time) => time.zone === ICAL.Timezone.localTimezone
      const timeOf = (time: ICAL.Time) =>
        isFloating(time) && usualZone ? timeAtClock(usualZone, readingOf(time)) : time.toUnixTime() * SECOND
      const [from, until] = start.isDate ? [readingOf(start), readingOf(end)] : [timeOf(start), timeOf(end)]
      if (until < from) throw new Error('it ends before it starts')
      if (++count > MAX_EVENTS)
        throw new Error(`with it, the file has more than ${MAX_EVENTS.toLocaleString('en-US')} events and repeats`)
      // Many files end a single day on that same day.
      if (start.isDate)
        events.days.push({ from: from / DAY, until: Math.max(Math.ceil(until / DAY), from / DAY + 1), name })
      else events[isFloating(start) && !usualZone ? 'clockTimes' : 'times'].push({ from, until, name })
    }

    const components = calendar.getAllSubcomponents('vevent')
    for (const component of components) about(component, () => checkTimes(component))
    for (const event of seriesIn(components)) {
      about(event.component, () => {
        for (const { startDate, endDate, item } of instancesOf(event, lastYear)) {
          if (item.component.getFirstPropertyValue('status') === 'CANCELLED') continue
          // Outlook leaves the summary out of a changed instance.
          add(startDate, endDate, storableText((item.summary ?? event.summary)?.trim() ?? '', 100) || undefined)
        }
      })
    }
  }
  return events
}
