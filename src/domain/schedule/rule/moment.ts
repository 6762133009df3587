import { DAY, firstDayOf } from '../dates.ts'
import { quote, ScheduleError } from '../types.ts'
import { spanAt, timeOfWall, type Zone, zoneIn } from '../zone.ts'

/** A date or a time, as a rule writes it. */
export interface Moment {
  /** The clock's reading, in seconds as if it were UTC. */
  wall: number
  /** Its TZID. With neither this nor `isUtc`, it is read in the schedule's zone. */
  zone: string | null
  isUtc: boolean
  isDate: boolean
}

const MOMENT = /^(\d{4})-?(\d\d)-?(\d\d)(?:T([01]\d|2[0-3]):?([0-5]\d):?([0-5]\d)(Z)?)?$/i

export function refuse(message: string): never {
  throw new ScheduleError('rule', message)
}

export function readMoment(name: string, text: string, zone: string | null): Moment {
  const [, year, month, date, hour, minute = 0, second = 0, utc] = MOMENT.exec(text.trim()) ?? []
  const day = firstDayOf(Number(year), Number(month)) + Number(date) - 1
  const isMonth = Number(year) >= 1000 && Number(month) >= 1 && Number(month) <= 12
  if (!isMonth || Number(date) < 1 || day >= firstDayOf(Number(year), Number(month) + 1)) {
    refuse(`Cannot read ${quote(text)} in ${name}; write a day that exists, as in 20300131T090000 or 20300131`)
  }
  const wall = day * DAY + Number(hour ?? 0) * 3600 + Number(minute) * 60 + Number(second)
  return { wall, zone: utc ? null : zone, isUtc: Boolean(utc), isDate: !hour }
}

/** In epoch seconds. `home` is the schedule's zone. */
export function timeOf({ wall, zone, isUtc }: Moment, home: Zone): number {
  return isUtc ? wall : timeOfWall(zone === null ? home : zoneIn('rule', zone), wall)
}

export const wallAt = (zone: Zone, time: number): number => time + spanAt(zone, time).offset
