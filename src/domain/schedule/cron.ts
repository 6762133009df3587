// Places a pattern's wall-clock matches in a zone's real time. Times here are epoch seconds.
import type { Pattern } from './pattern.ts'
import { countMatches, firstMatch } from './wall-clock.ts'
import { LARGEST_CHANGE, type Span, spanAt, type Zone } from './zone.ts'

/** The first occurrence in [from, to). */
export function firstCronTime(pattern: Pattern, zone: Zone, from: number, to: number): number | null {
  let time = from
  while (time < to) {
    const span = spanAt(zone, time)
    const wall = firstMatch(pattern, firstWallOwed(pattern, span, time), to + LARGEST_CHANGE)
    const candidate = wall === null ? Number.POSITIVE_INFINITY : Math.max(wall - span.offset, span.start)
    if (candidate < span.end) return candidate < to ? candidate : null
    // Leap towards a distant match, unless the next change could set the clock back behind where we looked from.
    const mayLeap = span.end - time > LARGEST_CHANGE
    time = mayLeap ? Math.max(span.end, candidate - 2 * LARGEST_CHANGE) : span.end
  }
  return null
}

/** The number of occurrences in [from, to). */
export function countCronTimes(pattern: Pattern, zone: Zone, from: number, to: number): number {
  let count = 0
  let time = from
  while (time < to) {
    const span = spanAt(zone, time)
    const end = Math.min(span.end, to)
    const owed = firstWallOwed(pattern, span, time)
    const nextSecond = time + span.offset + 1
    // Whatever a gap skipped merges into one occurrence at the span's first second.
    count += Math.min(1, countMatches(pattern, owed, nextSecond))
    count += countMatches(pattern, Math.max(owed, nextSecond), end + span.offset)
    time = end
  }
  return count
}

/**
 * The earliest clock reading that can still fire at or after `time`. A fixed-time job carries on from the reading
 * at which the clock was changed, so it makes up for a gap and sits out the second pass of a fold.
 */
function firstWallOwed(pattern: Pattern, span: Span, time: number): number {
  const wall = time + span.offset
  if (!pattern.fixedTime) return wall
  return time === span.start ? span.unchangedWall : Math.max(wall, span.unchangedWall)
}
