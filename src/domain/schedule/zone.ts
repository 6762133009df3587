import { LRUCache } from 'lru-cache'
import { DAY } from './dates.ts'
import { quote, ScheduleError } from './types.ts'
import { findRules, type Rules } from './tzdata.ts'
import { ianaNameOf } from './windows-zones.ts'

/** A stretch of time [start, end) with one UTC offset. All in seconds. */
export type Span = {
  start: number
  end: number
  offset: number
  /** What the clock would have read at `start`, had it not been changed. */
  unchangedWall: number
}

export type Zone = Rules

/** No clock change has moved a clock by more than this. */
export const LARGEST_CHANGE = DAY

// The calendar repeats every 400 years, weekdays included, and so do the clock changes after the listed ones.
const CYCLE = 146_097 * DAY
const LAST_LISTED_CYCLE = Date.UTC(2099, 0) / 1000

// The default zone needs no data.
const UTC: Zone = { name: 'UTC', changes: [{ start: Number.NEGATIVE_INFINITY, offset: 0 }] }

const zones = new LRUCache<string, Zone>({ max: 1000, memoMethod: (name) => findZone(name) })

/** Throws a ScheduleError for an unknown zone. */
export function zoneOf(name: string): Zone {
  return zones.get(name) ?? zones.memo(name)
}

/** For a zone that is named inside another field, which is then the one at fault. */
export function zoneIn(field: ScheduleError['field'], name: string): Zone {
  try {
    return zoneOf(name)
  } catch (error) {
    throw error instanceof ScheduleError ? new ScheduleError(field, error.message) : error
  }
}

export function normalizeZone(name: string): string {
  return name.trim().toUpperCase()
}

/** What the zone's clocks read at `time`, as the UTC fields of a date. */
export function clockIn(timezone: string, time: number): Date {
  return new Date(time + spanAt(zoneOf(timezone), time / 1000).offset * 1000)
}

export function spanAt({ changes }: Zone, time: number): Span {
  const shift = Math.max(0, Math.floor((time - LAST_LISTED_CYCLE) / CYCLE)) * CYCLE
  const startOf = (index: number) => (changes[index]?.start ?? Number.POSITIVE_INFINITY) + shift
  let index = 0
  for (let after = changes.length; after - index > 1; ) {
    const middle = (index + after) >> 1
    if (startOf(middle) <= time) index = middle
    else after = middle
  }
  const start = startOf(index)
  const offset = changes[index]?.offset ?? 0
  return { start, end: startOf(index + 1), offset, unchangedWall: start + (changes[index - 1]?.offset ?? offset) }
}

function findZone(name: string): Zone {
  const upperName = normalizeZone(name)
  const zone = upperName === UTC.name ? UTC : findRules(upperName)
  if (zone) return zone
  const iana = ianaNameOf(upperName)
  if (iana) throw new ScheduleError('timezone', `${quote(name)} is a Windows time zone; write its IANA name, ${iana}`)
  throw new ScheduleError(
    'timezone',
    `${quote(name)} is an unknown time zone; use an IANA name such as Europe/London or UTC`,
  )
}

/** When the zone's clocks read `wall`. A skipped reading takes the offset from before the gap, a repeated one its first pass. */
export function timeOfWall(zone: Zone, wall: number): number {
  let span = spanAt(zone, wall - LARGEST_CHANGE)
  while (wall - span.offset >= span.end) {
    const next = spanAt(zone, span.end)
    if (wall - next.offset < next.start) break
    span = next
  }
  return wall - span.offset
}

/** The reverse of `clockIn`, in epoch milliseconds. */
export function timeAtClock(timezone: string, clock: number): number {
  return Math.round(timeOfWall(zoneOf(timezone), clock / 1000) * 1000)
}
