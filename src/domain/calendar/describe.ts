import type { Except, Period } from '../../spec/except.ts'
import { describeSchedule, type Schedule } from '../schedule/index.ts'
import { plural } from '../time.ts'
import { type Blocks, weekdayName } from './calendar.ts'
import type { Blocked } from './except.ts'

const MOST_LISTED = 3

const all = (items: string[]) => new Intl.ListFormat('en-GB').format(items)
const instant = (time: number) => new Date(time).toISOString().replace('.000Z', 'Z')
const span = ({ from, until }: Period) => `from ${instant(from)} until ${instant(until)}`

export const calendarsInWords = (names: string[]): string =>
  `the ${names.length === 1 ? 'calendar' : 'calendars'} ${all(names.map((name) => `“${name}”`))}`

/** The schedule with its exceptions, in English. */
export function describeTiming(timing: {
  schedule: Schedule
  except: Except | null
  calendars?: readonly { name: string }[]
}): string {
  const { schedule, except, calendars = [] } = timing
  if (!except) return describeSchedule(schedule)
  const { calendarIds, periods, shift, timezone } = except
  const blocked = [
    ...(calendars.length > 0 ? [`when blocked by ${calendarsInWords(calendars.map(({ name }) => name))}`] : []),
    ...(calendars.length < calendarIds.length ? ['when blocked by a calendar that has been deleted'] : []),
    ...(periods.length > MOST_LISTED ? [`in ${periods.length} periods`] : periods.map(span)),
  ]
  const moves = `; a blocked occurrence moves to the ${shift === 'NEXT_DAY' ? 'next' : 'previous'} free day`
  const zone = timezone ? ` (days as in ${timezone})` : ''
  return `${describeSchedule(schedule)}, except ${all(blocked)}${zone}${shift === 'NONE' ? '' : moves}`
}

export function describeBlocks({ weekdays, holidays, dates, periods, events }: Blocks): string {
  const parts = [
    ...weekdays.map((day) => `${weekdayName(day)}s`),
    ...(holidays.length > 0 ? [`the public holidays of ${all(holidays)}`] : []),
    ...(dates.length > MOST_LISTED ? [plural(dates.length, 'date')] : dates),
    ...(periods.length > 1 ? [plural(periods.length, 'period')] : periods.map((period) => `the time ${span(period)}`)),
    ...(events ? ['the events of an .ics file'] : []),
  ]
  return `Blocks ${all(parts) || 'nothing'}`
}

/** One sentence of a diagnosis. */
export function describeBlocked({ at, count, movedTo, reason, calendar }: Blocked, now: Date): string {
  const subject = count === 1 ? 'The occurrence at' : `${plural(count, 'occurrence')} from`
  const verb = Math.min(at, movedTo ?? at) > +now ? 'will be' : count === 1 ? 'was' : 'were'
  const fate = movedTo === null ? 'left out' : `moved to ${new Date(movedTo).toISOString()}`
  const source = calendar === null ? '' : ` (calendar “${calendar}”)`
  return `${subject} ${new Date(at).toISOString()} ${verb} ${fate}: ${reason}${source}.`
}
