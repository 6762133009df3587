// A whole recurrence in real time: its rule, with RDATE added and EXDATE taken out. Times here are epoch seconds.
import { LRUCache } from 'lru-cache'
import { DAY, modulo } from '../dates.ts'
import type { Seconds } from '../timeline.ts'
import type { RecurrenceSchedule } from '../types.ts'
import { timeOfWall, type Zone, zoneOf } from '../zone.ts'
import { Expansion } from './expansion.ts'
import { countInZone, firstInZone } from './in-zone.ts'
import { readLines } from './lines.ts'
import { type Moment, timeOf, wallAt } from './moment.ts'
import { ruleOf } from './rule.ts'

/** From `from` up to, and not including, `to`. */
type Stretch = { from: number; to: number }

export class Recurrence implements Seconds {
  readonly zone: Zone
  /** DTSTART, if the rule has one. */
  readonly startsAt: number | null
  readonly expansion: Expansion | null
  /** The last second that UNTIL allows. */
  readonly until: number
  /** No occurrence is later. Infinite unless the rule ends. */
  readonly end: number
  readonly exdates: Moment[]
  /** Ascending. What the rule has anyway, or what is excluded, is not among them. */
  readonly added: number[]
  readonly #excluded: Stretch[]
  readonly #walls: Seconds

  constructor({ rule: text, timezone, startAt, lastWall, reachesBack }: RecurrenceSchedule) {
    const { start, parts, added, excluded } = readLines(text)
    const zone = zoneOf(timezone)
    const startWall = start && !start.isUtc ? start.wall : wallAt(zone, start?.wall ?? Math.ceil((startAt ?? 0) / 1000))
    const until = parts?.UNTIL
    const endWall = 1 + (lastWall ?? (until && !until.isUtc ? until.wall + (until.isDate ? DAY - 1 : 0) : Infinity))
    const expansion = parts && new Expansion(ruleOf(parts, startWall), reachesBack ? -Infinity : startWall)
    this.zone = zone
    this.startsAt = start && timeOf(start, zone)
    this.expansion = expansion
    this.until = !until ? Infinity : until.isUtc ? until.wall : timeOfWall(zone, endWall - 1)
    this.exdates = excluded
    this.#walls = {
      first: (from, to) => expansion?.first(from, Math.min(to, endWall)) ?? null,
      count: (from, to) => expansion?.count(from, Math.min(to, endWall)) ?? 0,
    }
    this.#excluded = merged(excluded.map((moment) => stretchOf(moment, zone)))

    // A date stands for the start's time of day. Without a rule, the start is itself one of the dates.
    const times = added.map((moment) =>
      timeOf(moment.isDate ? { ...moment, wall: moment.wall + modulo(startWall, DAY) } : moment, zone),
    )
    if (!parts && this.startsAt !== null) times.push(this.startsAt)
    this.added = [...new Set(times)]
      .filter((time) => !this.#exclusionAt(time) && this.#firstByRule(time, time + 1) === null)
      .sort((a, b) => a - b)
    const ruleEnd = lastWall === undefined ? this.until : timeOfWall(zone, lastWall)
    this.end = Math.max(parts ? ruleEnd : -Infinity, this.added.at(-1) ?? -Infinity)
  }

  first(from: number, to: number): number | null {
    const added = this.added.find((time) => time >= from && time < to) ?? null
    for (let next = from; ; ) {
      const time = this.#firstByRule(next, added ?? to)
      if (time === null) return added
      const exclusion = this.#exclusionAt(time)
      if (!exclusion) return time
      next = exclusion.to
    }
  }

  count(from: number, to: number): number {
    let count = this.#countByRule(from, to) + this.added.filter((time) => time >= from && time < to).length
    for (const stretch of this.#excluded)
      count -= this.#countByRule(Math.max(from, stretch.from), Math.min(to, stretch.to))
    return count
  }

  #firstByRule(from: number, to: number): number | null {
    return firstInZone(this.#walls, this.zone, from, Math.min(to, this.until + 1))
  }

  #countByRule(from: number, to: number): number {
    return countInZone(this.#walls, this.zone, from, Math.min(to, this.until + 1))
  }

  #exclusionAt(time: number): Stretch | undefined {
    return this.#excluded.find(({ from, to }) => from <= time && time < to)
  }
}

/** A date excludes its whole day. */
function stretchOf(moment: Moment, zone: Zone): Stretch {
  const from = timeOf(moment, zone)
  return { from, to: moment.isDate ? timeOf({ ...moment, wall: moment.wall + DAY }, zone) : from + 1 }
}

function merged(stretches: Stretch[]): Stretch[] {
  const apart: Stretch[] = []
  for (const stretch of stretches.sort((a, b) => a.from - b.from)) {
    const last = apart.at(-1)
    if (last && stretch.from <= last.to) last.to = Math.max(last.to, stretch.to)
    else apart.push(stretch)
  }
  return apart
}

// Small, since compiling costs little: it spares the repeated questions of one request or one fire.
const compiled = new LRUCache<string, Recurrence>({ max: 200 })

/** Throws a ScheduleError for a bad rule. */
export function recurrenceOf(schedule: RecurrenceSchedule): Recurrence {
  const key = `${schedule.timezone} ${schedule.startAt} ${schedule.lastWall} ${schedule.reachesBack} ${schedule.rule}`
  let recurrence = compiled.get(key)
  if (!recurrence) {
    recurrence = new Recurrence(schedule)
    compiled.set(key, recurrence)
  }
  return recurrence
}
