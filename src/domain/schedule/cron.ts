// Places a pattern's wall-clock matches in a zone's real time. Times here are epoch seconds.
import { dialectFlaw } from './dialect.ts'
import { type Pattern, patternOf } from './pattern.ts'
import { CronError } from './types.ts'
import { countMatches, firstMatch } from './wall-clock.ts'
import { LARGEST_CHANGE, type Span, spanAt, type Zone, zoneOf } from './zone.ts'

// These years hold every calendar there is: common and leap, starting on each day of the week.
const ALL_CALENDARS = [Date.UTC(2000, 0) / 1000, Date.UTC(2028, 0) / 1000] as const

/** What is wrong with an expression or its zone, or null. */
export function checkCron(
  expression: string,
  timezone: string,
): { field: 'expression' | 'timezone'; message: string } | null {
  const foreign = dialectFlaw(expression)
  if (foreign) return { field: 'expression', message: foreign }
  try {
    if (firstMatch(patternOf(expression), ...ALL_CALENDARS) === null) {
      return { field: 'expression', message: 'The expression never occurs: none of its months has such a day' }
    }
    zoneOf(timezone)
    return null
  } catch (error) {
    if (error instanceof CronError) return { field: error.field, message: error.message }
    throw error
  }
}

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
