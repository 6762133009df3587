// Places clock readings in a zone's real time, as RFC 5545 does: a reading that the clocks skip takes the offset from
// before the gap, and one that they repeat is its first pass. Times here are epoch seconds.
import type { Seconds } from '../timeline.ts'
import { LARGEST_CHANGE, type Span, spanAt, timeOfWall, type Zone } from '../zone.ts'

/** By how much the clocks went forward as the span began. Its first seconds also hold the readings so skipped. */
const gapOf = ({ start, offset, unchangedWall }: Span) => Math.max(0, start + offset - unchangedWall) || 0

/** The first of the `walls` that falls in [from, to). */
export function firstInZone(walls: Seconds, zone: Zone, from: number, to: number): number | null {
  if (from >= to) return null
  const span = spanAt(zone, from)
  const before = span.offset - gapOf(span)
  const skippedWall =
    from + before < span.start + span.offset ? walls.first(from + before, span.start + span.offset) : null
  const skipped = skippedWall !== null && skippedWall - before < to ? skippedWall - before : null

  const end = skipped ?? to
  const wall = walls.first(Math.max(from + span.offset, span.unchangedWall), end + LARGEST_CHANGE)
  if (wall === null) return skipped
  if (wall - span.offset < span.end) return wall - span.offset < end ? wall - span.offset : skipped
  const time = timeOfWall(zone, wall)
  const later = spanAt(zone, time)
  // If it was skipped, a later reading may come sooner: 03:10 comes before a 02:30 that has become 03:30.
  if (time + later.offset !== wall) return firstInZone(walls, zone, later.start, end) ?? skipped
  return time < end ? time : skipped
}

/** How many of the `walls` fall in [from, to). Two that fall on one second count once. */
export function countInZone(walls: Seconds, zone: Zone, from: number, to: number): number {
  let count = 0
  for (let time = from; time < to; ) {
    const span = spanAt(zone, time)
    const end = Math.min(span.end, to)
    count += walls.count(Math.max(time + span.offset, span.unchangedWall), end + span.offset)
    const gap = gapOf(span)
    const skippedEnd = Math.min(end, span.start + gap) + span.offset - gap
    let wall = gap > 0 ? walls.first(time + span.offset - gap, skippedEnd) : null
    for (; wall !== null; wall = walls.first(wall + 1, skippedEnd)) count += 1 - walls.count(wall + gap, wall + gap + 1)
    time = end
  }
  return count
}
