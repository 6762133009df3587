import { DAY } from '../time.ts'
import type { Blocker } from './calendar.ts'

/** The days of the coming year that are blocked by their date. */
export function upcomingBlocks(calendar: Blocker, now: Date): { date: string; reason: string }[] {
  const today = Math.floor(+now / DAY)
  return Array.from({ length: 366 }, (_, index) => today + index).flatMap((day) => {
    const reason = calendar.reasonForDate(day)
    return reason ? { date: new Date(day * DAY).toISOString().slice(0, 10), reason } : []
  })
}
