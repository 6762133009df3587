import { DAY, dateOf, firstDayOf } from './dates.ts'
import { END_OF_TIME, type Timeline } from './timeline.ts'
import { spanAt, timeOfWall, zoneOf } from './zone.ts'

export interface Month {
  year: number
  month: number
  timezone: string
  /** `start` and `end` are instants. The day holds its start, and not its end. */
  days: { date: number; start: number; end: number; count: number; first: number | null }[]
}

/** The occurrences after `after`, day by day, in the month that lies `ahead` of that of the first one. */
export function monthOf(timeline: Timeline, after: number, ahead: number, timezone = timeline.timezone): Month {
  const zone = zoneOf(timezone)
  const second = (timeline.next(after, END_OF_TIME) ?? after) / 1000
  const base = dateOf(Math.floor((second + spanAt(zone, second).offset) / DAY))
  const months = base.year * 12 + base.month - 1 + ahead
  const firstDay = firstDayOf(Math.floor(months / 12), (months % 12) + 1)
  const { year, month, monthLength } = dateOf(firstDay)
  const startOf = (index: number) => timeOfWall(zone, (firstDay + index) * DAY) * 1000
  const days = Array.from({ length: monthLength }, (_, index) => {
    const [start, end] = [startOf(index), startOf(index + 1)]
    const from = Math.max(after, start - 1)
    const first = from < end - 1 ? timeline.next(from, end - 1) : null
    return { date: index + 1, start, end, count: first === null ? 0 : timeline.count(from, end - 1), first }
  })
  return { year, month, timezone: zone.name, days }
}
