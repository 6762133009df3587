/** What every schedule compiles to, and what exceptions wrap. Times are epoch milliseconds. */
export interface Timeline {
  /** The zone whose days the schedule goes by. */
  readonly timezone: string
  /** The first occurrence in (after, until]. */
  next(after: number, until: number): number | null
  /** The number of occurrences in (after, until], at a cost per day at most, never per occurrence. */
  count(after: number, until: number): number
}

/** A set of whole seconds, as cron and rules have them. Both methods look at [from, to). */
export interface Seconds {
  first(from: number, to: number): number | null
  count(from: number, to: number): number
}

export const END_OF_TIME = Date.UTC(10_000, 0) - 1

/** The next `count` occurrences, or as many as are left. */
export function listAfter(timeline: Timeline, after: number, count: number): number[] {
  const occurrences: number[] = []
  while (occurrences.length < count) {
    const next = timeline.next(occurrences.at(-1) ?? after, END_OF_TIME)
    if (next === null) break
    occurrences.push(next)
  }
  return occurrences
}

/** How many occurrences lie in (after, until], and the newest `keep` of them in ascending order. */
export function newestBetween(
  timeline: Timeline,
  after: number,
  until: number,
  keep: number,
): { count: number; newest: number[] } {
  const count = timeline.count(after, until)
  if (count <= keep) return { count, newest: listAfter(timeline, after, count) }
  // Bisect for a time that has exactly `keep` occurrences left, so that the older ones are never listed.
  let [early, late, left] = [Math.floor(after), Math.ceil(until), count]
  while (left > keep && keep > 0) {
    const middle = Math.floor((early + late) / 2)
    const fromMiddle = timeline.count(middle, until)
    if (fromMiddle < keep) late = middle
    else [early, left] = [middle, fromMiddle]
  }
  return { count, newest: listAfter(timeline, early, keep) }
}

/** The occurrences before `end`. */
export function endingAt(inner: Timeline, end: Date | null): Timeline {
  if (!end) return inner
  const last = +end - 1
  return {
    timezone: inner.timezone,
    next: (after, until) => (after < last ? inner.next(after, Math.min(until, last)) : null),
    count: (after, until) => (after < last ? inner.count(after, Math.min(until, last)) : 0),
  }
}

/** The counts of consecutive spans, when only the first `most` occurrences take place. */
export function firstOf(counts: number[], most: number): number[] {
  let left = Math.max(0, most)
  return counts.map((count) => {
    const taken = Math.min(count, left)
    left -= taken
    return taken
  })
}
