// Cuts time into stretches in which every occurrence has the same fate, so that no cost is per occurrence.
import type { Except } from '../../spec/except.ts'
import { spanAt, timeOfWall, type Zone, zoneOf } from '../schedule/zone.ts'
import { DAY, SECOND } from '../time.ts'
import type { Blocker } from './calendar.ts'
import { disjoint, firstOpen, type NamedPeriod } from './periods.ts'

/** An occurrence with no free day this near is left out. */
export const MAX_SHIFT_DAYS = 100

export type NamedBlocker = Blocker & { name: string }

export interface Cause {
  reason: string
  /** Null for a period of the job's own. */
  calendar: string | null
}

/** What becomes of the occurrences from some time on, up to and not including `until`. */
export interface Stretch {
  until: number
  /** Null if they are free. */
  cause: Cause | null
  /** How far they move: 0 if they are free, and null if they are left out. */
  move: number | null
  /** Where a clock change has displaced a time, how near it must land to another to count as the same. */
  slack: number
}

const EVERY_WEEKDAY = 0b111_1111

/** The time that a job's exceptions block, by the days of one zone. */
export class BlockedTime {
  /** -1 towards earlier days, 1 towards later ones, and 0 without a shift. */
  readonly direction: number
  readonly #zone: Zone
  readonly #periods: { calendar: string | null; periods: NamedPeriod[] }[]

  constructor(
    { periods, shift }: Except,
    private readonly calendars: readonly NamedBlocker[],
    timezone: string,
  ) {
    this.direction = shift === 'NONE' ? 0 : shift === 'NEXT_DAY' ? 1 : -1
    this.#zone = zoneOf(timezone)
    this.#periods = [
      ...calendars.map((calendar) => ({ calendar: calendar.name, periods: calendar.periodsIn(timezone) })),
      { calendar: null, periods: disjoint(periods) },
    ]
  }

  get coversEveryDay(): boolean {
    return this.calendars.reduce((bits, { weekdayBits }) => bits | weekdayBits, 0) === EVERY_WEEKDAY
  }

  isFree(time: number): boolean {
    return !this.#stateAt(time).cause
  }

  stretchAt(time: number): Stretch {
    const { cause, until } = this.#stateAt(time)
    if (!cause) return { until, cause, move: 0, slack: 0 }
    const leftOut = { until, cause, move: null, slack: 0 }
    if (this.direction === 0) return leftOut

    const { offset, end, gap, gapEnd } = this.#clockAt(time)
    let slack = time < gapEnd ? gap : 0
    let length = Math.min(until, slack ? gapEnd : end) - time
    for (let days = 1; days <= MAX_SHIFT_DAYS; days++) {
      const reading = time + offset + days * this.direction * DAY
      const landing = this.#timeOf(reading)
      const [state, clock] = [this.#stateAt(landing), this.#clockAt(landing)]
      const isSkipped = landing + clock.offset !== reading
      length = Math.min(length, Math.min(state.until, isSkipped ? clock.gapEnd : clock.end) - landing)
      if (state.cause) continue
      if (isSkipped) slack = clock.gap
      return { until: time + length, cause, move: landing - time, slack }
    }
    return { ...leftOut, until: time + length }
  }

  /** The furthest time from which an occurrence could move onto the day of `time`. */
  reach(time: number): number {
    if (this.direction === 0) return time
    let day = this.#dayOf(time)
    for (let days = 0; days < MAX_SHIFT_DAYS && this.#isTouched(day - this.direction); days++) day -= this.direction
    return this.direction > 0 ? this.#timeOf(day * DAY) - 1 : this.#timeOf((day + 1) * DAY) - 1
  }

  /** Whether `time` is blocked, and until when that is sure to hold. */
  #stateAt(time: number): { cause: Cause | null; until: number } {
    const day = this.#dayOf(time)
    let until = this.#timeOf((day + 1) * DAY)
    for (const { calendar, periods } of this.#periods) {
      const period = firstOpen(periods, time)
      if (!period) continue
      if (period.from <= time)
        return { cause: { reason: period.name ?? 'A blocked period', calendar }, until: period.until }
      until = Math.min(until, period.from)
    }
    for (const calendar of this.calendars) {
      const reason = calendar.reasonForDay(day)
      if (reason) return { cause: { reason, calendar: calendar.name }, until }
    }
    return { cause: null, until }
  }

  #isTouched(day: number): boolean {
    const { cause, until } = this.#stateAt(this.#timeOf(day * DAY))
    return cause !== null || until < this.#timeOf((day + 1) * DAY)
  }

  #dayOf(time: number): number {
    const day = Math.floor((time + spanAt(this.#zone, time / SECOND).offset * SECOND) / DAY)
    // Clocks that go back across midnight do not bring back the day before.
    return time >= this.#timeOf((day + 1) * DAY) ? day + 1 : day
  }

  #timeOf(reading: number): number {
    return Math.round(timeOfWall(this.#zone, reading / SECOND) * SECOND)
  }

  /** The offset at `time` and its end. If it began with a gap, the skipped readings stand for the times before `gapEnd`. */
  #clockAt(time: number) {
    const { start, end, offset, unchangedWall } = spanAt(this.#zone, time / SECOND)
    const gap = Math.max(0, start + offset - unchangedWall || 0)
    return { offset: offset * SECOND, end: end * SECOND, gap: gap * SECOND, gapEnd: (start + gap) * SECOND }
  }
}
