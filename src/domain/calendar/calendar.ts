import { type GivenCalendar, weekdays } from '../../spec/except.ts'
import type { Calendar } from '../model.ts'
import { timeAtClock } from '../schedule/index.ts'
import { DAY } from '../time.ts'
import { holidaysOf } from './holidays.ts'
import { disjoint, firstOpen, type NamedPeriod } from './periods.ts'

/** The events of an .ics file, each repeat spelt out. */
export interface Events {
  /** In days since 1970. */
  days: NamedPeriod[]
  times: NamedPeriod[]
  /** Readings of whatever clock the job goes by. */
  clockTimes: NamedPeriod[]
}

/** All that a calendar blocks. */
export type Blocks = Omit<GivenCalendar, 'name' | 'ics'> & { events: Events | null }

export type CalendarHead = Pick<
  Calendar,
  'id' | 'name' | 'tenantId' | 'revision' | 'changedSince' | 'updatedAt' | 'updatedById'
>

/** A calendar in the form that answers quickly. Days are counted from 1970. */
export interface Blocker {
  /** Bit 0 is Monday. */
  weekdayBits: number
  reasonForDay(day: number): string | undefined
  /** Whatever its weekday. */
  reasonForDate(day: number): string | undefined
  periodsIn(timezone: string): NamedPeriod[]
}

export type LoadedCalendar = CalendarHead & Blocker

export const weekdayName = (day: string): string => day.charAt(0) + day.slice(1).toLowerCase()

const WEEKDAY_NAMES = weekdays.map(weekdayName)

export async function compileCalendar(blocks: Blocks): Promise<Blocker> {
  const { days = [], times = [], clockTimes = [] } = blocks.events ?? {}
  const holidays = await Promise.all(blocks.holidays.map(holidaysOf))
  const weekdayBits = blocks.weekdays.reduce((bits, day) => bits | (1 << weekdays.indexOf(day)), 0)
  const dates = blocks.dates.map((date) => ({ from: Date.parse(date) / DAY, until: Date.parse(date) / DAY + 1 }))
  const listedDays = disjoint([...days, ...dates])
  const periods = disjoint([...times, ...blocks.periods])
  const periodsByZone = new Map<string, NamedPeriod[]>()

  function reasonForDate(day: number): string | undefined {
    for (const holidayOn of holidays) {
      const name = holidayOn(day)
      if (name) return name
    }
    const listed = firstOpen(listedDays, day)
    return listed && listed.from <= day ? (listed.name ?? 'A blocked date') : undefined
  }

  return {
    weekdayBits,
    reasonForDate,
    reasonForDay(day) {
      // Day 0 was a Thursday.
      const weekday = ((day % 7) + 10) % 7
      return weekdayBits & (1 << weekday) ? WEEKDAY_NAMES[weekday] : reasonForDate(day)
    },
    periodsIn(timezone) {
      if (clockTimes.length === 0) return periods
      const place = ({ from, until, name }: NamedPeriod) => ({
        from: timeAtClock(timezone, from),
        until: timeAtClock(timezone, until),
        name,
      })
      const all = periodsByZone.get(timezone) ?? disjoint([...periods, ...clockTimes.map(place)])
      periodsByZone.set(timezone, all)
      return all
    },
  }
}
