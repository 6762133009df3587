// A rule's clock readings, on a calendar with no clock changes, and with no end.
import { DAY, modulo } from '../dates.ts'
import type { Seconds } from '../timeline.ts'
import { firstAllowedDay, firstDayOfPeriod, periodOf } from './days.ts'
import { chosenIndexes, PERIOD_SECONDS, type Rule } from './rule.ts'
import { countBefore, shortPeriodTimes, type Times, timesInPeriod } from './times.ts'

export class Expansion implements Seconds {
  readonly rule: Rule
  readonly #earliest: number
  readonly #firstPeriod: number
  /** Periods shorter than a day are left out by their times, not by their days. */
  readonly #interval: number
  readonly #timesOn: (day: number) => Times

  constructor(rule: Rule, earliest = rule.start) {
    const { FREQ, INTERVAL, BYSETPOS } = rule
    this.rule = rule
    this.#earliest = earliest
    this.#firstPeriod = periodOf(rule, Math.floor(rule.start / DAY))
    this.#interval = PERIOD_SECONDS[FREQ] ? 1 : INTERVAL
    const isLong = FREQ === 'WEEKLY' || FREQ === 'MONTHLY' || FREQ === 'YEARLY'
    this.#timesOn = isLong && BYSETPOS ? chosenTimes(rule, BYSETPOS) : shortPeriodTimes(rule)
  }

  first(from: number, to: number): number | null {
    const wall = this.nth(0, from, to)
    return wall !== null && wall < to ? wall : null
  }

  /** The reading that has `skipped` others between `from` and it, if its day begins before `to`. */
  nth(skipped: number, from: number, to: number): number | null {
    const start = Math.max(from, this.#earliest)
    const end = Math.ceil(to / DAY)
    let left = skipped
    for (let day = this.#nextDay(Math.floor(start / DAY), end); day !== null; day = this.#nextDay(day + 1, end)) {
      const times = this.#timesOn(day)
      const index = countBefore(times, start - day * DAY) + left
      if (index < times.length) return day * DAY + (times.at(index) ?? 0)
      left = index - times.length
    }
    return null
  }

  count(from: number, to: number): number {
    const start = Math.max(from, this.#earliest)
    if (start >= to) return 0
    const end = Math.ceil(to / DAY)
    let count = 0
    for (let day = this.#nextDay(Math.floor(start / DAY), end); day !== null; day = this.#nextDay(day + 1, end)) {
      const times = this.#timesOn(day)
      count += countBefore(times, to - day * DAY) - countBefore(times, start - day * DAY)
    }
    return count
  }

  /** The first allowed day in [from, to) that lies in one of the rule's periods. */
  #nextDay(from: number, to: number): number | null {
    const { rule } = this
    if (this.#interval === 1) return firstAllowedDay(rule, from, to)
    const current = periodOf(rule, from)
    for (let period = current + modulo(this.#firstPeriod - current, this.#interval); ; period += this.#interval) {
      const first = Math.max(from, firstDayOfPeriod(rule, period))
      if (first >= to) return null
      const day = firstAllowedDay(rule, first, Math.min(to, firstDayOfPeriod(rule, period + 1)))
      if (day !== null) return day
    }
  }
}

const NONE: Times = []

/** BYSETPOS picks from a whole week, month or year, so the days of the latest one are kept. */
function chosenTimes(rule: Rule, positions: number[]): (day: number) => Times {
  const times = timesInPeriod(rule)
  // Periods with as many days have the same picks.
  const picksByLength = new Map<number, number[][]>()
  function picksAmong(length: number): number[][] {
    const picks = picksByLength.get(length) ?? Array.from({ length }, (): number[] => [])
    if (picksByLength.has(length)) return picks
    for (const index of chosenIndexes(positions, length * times.length)) {
      picks[Math.floor(index / times.length)]?.push(times.at(index % times.length) ?? 0)
    }
    picksByLength.set(length, picks)
    return picks
  }

  let [first, end, days] = [0, 0, [] as number[]]
  return (today) => {
    if (today < first || today >= end) {
      const period = periodOf(rule, today)
      first = firstDayOfPeriod(rule, period)
      end = firstDayOfPeriod(rule, period + 1)
      days = []
      for (let day = firstAllowedDay(rule, first, end); day !== null; day = firstAllowedDay(rule, day + 1, end)) {
        days.push(day)
      }
    }
    return picksAmong(days.length)[days.indexOf(today)] ?? NONE
  }
}
