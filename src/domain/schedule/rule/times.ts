// A rule's times within one day, in seconds since midnight.
import { LRUCache } from 'lru-cache'
import { DAY, modulo } from '../dates.ts'
import { chosenIndexes, PERIOD_SECONDS, type Rule } from './rule.ts'

/** Ascending. Long lists are worked out on demand, as a day has 86,400 seconds. */
export type Times = { readonly length: number; at(index: number): number | undefined }

/** How many of the times come before `time`. */
export function countBefore(times: Times, time: number): number {
  if (time <= 0) return 0
  if (time >= DAY) return times.length
  let [low, high] = [0, times.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((times.at(middle) ?? 0) < time) low = middle + 1
    else high = middle
  }
  return low
}

/** Each of the `offsets` after each of the `starts`, which count in steps of `unit` seconds. */
function grid(starts: Times, unit: number, offsets: Times): Times {
  const { length } = offsets
  return {
    length: starts.length * length,
    at: (index) => (starts.at(Math.floor(index / length)) ?? 0) * unit + (offsets.at(index % length) ?? 0),
  }
}

/** The times within each period, or within each day of a longer one. */
export function timesInPeriod({ FREQ, BYHOUR = [], BYMINUTE = [], BYSECOND = [] }: Rule): Times {
  if (FREQ === 'SECONDLY') return [0]
  if (FREQ === 'MINUTELY') return BYSECOND
  const inHour = grid(BYMINUTE, 60, BYSECOND)
  return FREQ === 'HOURLY' ? inHour : grid(BYHOUR, 3600, inHour)
}

/** For a rule whose periods are a day or less: its times on any allowed day. */
export function shortPeriodTimes(rule: Rule): (day: number) => Times {
  const all = timesInPeriod(rule)
  const offsets = rule.BYSETPOS ? chosenIndexes(rule.BYSETPOS, all.length).map((index) => all.at(index) ?? 0) : all
  const unit = PERIOD_SECONDS[rule.FREQ]
  if (!unit) return () => offsets
  const startsFrom = periodStarts(rule, unit)
  const step = unit * rule.INTERVAL
  const origin = rule.start - modulo(rule.start, unit)
  return (day) => grid(startsFrom(modulo(origin - day * DAY, step)), 1, offsets)
}

// Shared, as rules that differ only in their start or zone have the same lists.
const sieved = new LRUCache<string, Uint32Array>({ maxSize: 4_000_000, sizeCalculation: ({ length }) => length + 50 })
const FEW_TO_SIEVE = 24

/** When a day's periods begin, given when its first does. Here BY parts of the period's size or more leave some out. */
function periodStarts(rule: Rule, unit: number): (first: number) => Times {
  const step = unit * rule.INTERVAL
  const hours = rule.BYHOUR
  const minutes = unit <= 60 ? rule.BYMINUTE : undefined
  const seconds = unit === 1 ? rule.BYSECOND : undefined
  const isKept = (time: number) =>
    (hours?.includes(Math.floor(time / 3600)) ?? true) &&
    (minutes?.includes(Math.floor(time / 60) % 60) ?? true) &&
    (seconds?.includes(time % 60) ?? true)
  function sieve(first: number): number[] {
    const kept = []
    for (let time = first; time < DAY; time += step) if (isKept(time)) kept.push(time)
    return kept
  }

  if (!(hours || minutes || seconds)) {
    return (first) => ({ length: Math.max(0, Math.ceil((DAY - first) / step)), at: (index) => first + index * step })
  }
  if (DAY / step <= FEW_TO_SIEVE) return sieve
  const name = [step, hours, minutes, seconds].join(' ')
  return (first) => {
    const key = `${first} ${name}`
    let starts = sieved.get(key)
    if (!starts) {
      starts = Uint32Array.from(sieve(first))
      sieved.set(key, starts)
    }
    return starts
  }
}
