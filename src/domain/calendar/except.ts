import type { Except } from '../../spec/except.ts'
import { END_OF_TIME, type Schedule, type Timeline, timelineOf } from '../schedule/index.ts'
import { DAY } from '../time.ts'
import { BlockedTime, type Cause, MAX_SHIFT_DAYS, type NamedBlocker, type Stretch } from './blocked-time.ts'

/** Weekdays and leap years repeat within this, so a schedule that is blocked for so long is blocked for ever. */
const SEARCH_MS = 30 * 366 * DAY
const FURTHEST_MOVE_MS = (MAX_SHIFT_DAYS + 1) * DAY

/** Occurrences in a row that were left out or moved for one reason. */
export interface Blocked extends Cause {
  at: number
  count: number
  /** Where the first of them went. */
  movedTo: number | null
}

/** A schedule's occurrences, less those that are blocked and with those that move. */
export class ExceptTimeline implements Timeline {
  readonly timezone: string
  readonly #inner: Timeline
  readonly #blocked: BlockedTime
  /** Nothing moves beyond the schedule's own start and end, which make the span (after, until]. */
  readonly #after: number
  readonly #until: number

  constructor(schedule: Schedule, except: Except, calendars: readonly NamedBlocker[]) {
    this.#inner = timelineOf(schedule)
    this.timezone = except.timezone ?? this.#inner.timezone
    this.#blocked = new BlockedTime(except, calendars, this.timezone)
    const { startAt = null, endAt = null } = schedule.kind === 'once' ? {} : schedule
    this.#after = startAt === null || 'isStartDefault' in schedule ? -Infinity : startAt - 1
    this.#until = endAt ?? END_OF_TIME
  }

  next(from: number, to: number): number | null {
    const [inner, blocked] = [this.#inner, this.#blocked]
    const after = Math.max(from, this.#after)
    let until = Math.min(to, this.#until)
    if (after >= until || blocked.coversEveryDay) return null
    const isBackwards = blocked.direction < 0
    let end = Math.min(isBackwards ? until + FURTHEST_MOVE_MS : until, END_OF_TIME)
    let time = inner.next(blocked.direction > 0 ? blocked.reach(after) : after, end)
    if (time !== null) end = Math.min(end, time + SEARCH_MS)

    let best: number | null = null
    while (time !== null) {
      const stretch = blocked.stretchAt(time)
      const landing = this.#firstLanding(time, stretch, after, until)
      if (landing !== null) {
        best = until = landing
        end = isBackwards ? blocked.reach(landing) : landing
      }
      time = stretch.until <= end ? inner.next(stretch.until - 1, end) : null
    }
    return best
  }

  count(from: number, to: number): number {
    const [after, until] = [Math.max(from, this.#after), Math.min(to, this.#until)]
    if (after >= until) return 0
    let free = 0
    // Only a list can tell which of them merge, and so a shift is refused for a dense schedule.
    const moved = new Set<number>()
    for (const [time, stretch] of this.#stretches(after, until)) {
      if (!stretch.cause) {
        const [first, last] = [Math.max(time - 1, after), Math.min(stretch.until - 1, until)]
        if (first < last) free += this.#inner.count(first, last)
        continue
      }
      let landing = this.#firstLanding(time, stretch, after, until)
      for (; landing !== null; landing = this.#firstLanding(time, stretch, landing, until)) {
        if (this.#freeNear(landing, 0) === null) moved.add(landing)
      }
    }
    return free + moved.size
  }

  /** The blocked occurrences that were due in (after, until] or moved into it, in the order in which they were due. */
  *blockedBetween(after: number, until: number): Generator<Blocked> {
    for (const [time, stretch] of this.#stretches(after, until)) {
      const { cause, move, slack } = stretch
      if (!cause) continue
      const within = (by: number) => {
        const last = Math.min(stretch.until - 1, until - by)
        const at = this.#firstIn(Math.max(time - 1, after - by), last)
        return at === null ? null : { at, count: this.#inner.count(at - 1, last) }
      }
      const found = within(0) ?? (move && within(move))
      if (!found) continue
      const landing = move && ((slack > 0 && this.#freeNear(found.at + move, slack)) || found.at + move)
      yield { ...cause, ...found, movedTo: landing && landing > this.#after && landing <= this.#until ? landing : null }
    }
  }

  /** Each stretch that could have an occurrence in (after, until], with its first occurrence. */
  *#stretches(after: number, until: number): Generator<[number, Stretch]> {
    const blocked = this.#blocked
    const end = blocked.direction < 0 ? blocked.reach(until) : until
    let time = this.#firstIn(blocked.direction > 0 ? blocked.reach(after) : after, end)
    while (time !== null) {
      const stretch = blocked.stretchAt(time)
      yield [time, stretch]
      time = this.#firstIn(stretch.until - 1, end)
    }
  }

  /** The first time in (after, until] on which an occurrence of the stretch lands. `first` is its first occurrence. */
  #firstLanding(first: number, { move, slack, until: end }: Stretch, after: number, until: number): number | null {
    if (move === null) return null
    const last = Math.min(end - 1, until - move)
    let time = first + move > after ? first : this.#firstIn(after - move, last)
    while (time !== null && slack > 0 && this.#freeNear(time + move, slack) !== null) time = this.#firstIn(time, last)
    return time !== null && time <= last ? time + move : null
  }

  /** The free occurrence with which one that lands at `time` merges. */
  #freeNear(time: number, slack: number): number | null {
    const own = this.#inner.next(time - slack - 1, time + slack)
    return own !== null && this.#blocked.isFree(own) ? own : null
  }

  #firstIn(after: number, until: number): number | null {
    return after < until ? this.#inner.next(after, until) : null
  }
}
