import { LRUCache } from 'lru-cache'
import { CronError, quote } from './types.ts'
import { DAY } from './wall-clock.ts'

/** A stretch of time [start, end) with one UTC offset. All in seconds. */
export type Span = {
  start: number
  end: number
  offset: number
  /** What the clock would have read at `start`, had it not been changed. */
  unchangedWall: number
}

export type Zone = { canonicalName: string; format: Intl.DateTimeFormat; latest: Span | null }

// Intl is slow and cannot list clock changes, so they are searched for a block of days at a time, and kept.
const BLOCK = 32 * DAY

/** No clock change has moved a clock by more than this. */
export const LARGEST_CHANGE = DAY

// Intl also takes legacy abbreviations, and reads BST as Bangladesh. These are the three-letter names that IANA has.
const SHORT_NAMES = new Set('UTC UCT GMT CET EET MET WET EST MST HST PRC ROC ROK'.split(' '))

const zones = new LRUCache<string, Zone>({
  max: 1000,
  memoMethod: (name) => {
    const format = offsetFormat(name)
    return { canonicalName: format.resolvedOptions().timeZone, format, latest: null }
  },
})
const blocks = new LRUCache<string, Span[]>({ max: 20_000 })

/** Throws a CronError for an unknown zone. */
export function zoneOf(name: string): Zone {
  return zones.get(name) ?? zones.memo(name)
}

export function normalizeZone(name: string): string {
  return name.trim().toUpperCase()
}

export function spanAt(zone: Zone, time: number): Span {
  const { latest } = zone
  // Near its start, a span may be the lead-in to a block, which knows nothing of the change before it.
  if (latest && time > latest.start + LARGEST_CHANGE && time < latest.end) return latest
  const block = Math.floor(time / BLOCK)
  const key = `${zone.canonicalName} ${block}`
  let spans = blocks.get(key)
  if (!spans) {
    spans = findSpans(zone, block * BLOCK - 2 * LARGEST_CHANGE, (block + 1) * BLOCK)
    blocks.set(key, spans)
  }
  zone.latest = spans.reduce((found, span) => (span.start <= time ? span : found))
  return zone.latest
}

function offsetFormat(name: string): Intl.DateTimeFormat {
  const timeZone = normalizeZone(name)
  const unknown = () =>
    new CronError('timezone', `${quote(name)} is an unknown time zone; use an IANA name such as Europe/London or UTC`)
  // Only newer versions of Node take an offset such as +02:00, and a job must work on every node.
  if (!/^[A-Z]/.test(timeZone) || (timeZone.length === 3 && !SHORT_NAMES.has(timeZone))) throw unknown()
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', day: 'numeric' })
  } catch {
    throw unknown()
  }
}

function findSpans(zone: Zone, from: number, to: number): Span[] {
  const offset = offsetAt(zone, from)
  let span = { start: from, end: to, offset, unchangedWall: from + offset }
  const spans = [span]
  for (let probe = from + DAY; probe <= to; probe += DAY) {
    if (offsetAt(zone, probe) === span.offset) continue
    const change = findChange(zone, span.offset, probe - DAY, probe)
    span.end = change
    span = { start: change, end: to, offset: offsetAt(zone, change), unchangedWall: change + span.offset }
    spans.push(span)
  }
  return spans
}

/** The first second in (before, after] that no longer has `offset`. */
function findChange(zone: Zone, offset: number, before: number, after: number): number {
  if (after - before === 1) return after
  const middle = Math.floor((before + after) / 2)
  return offsetAt(zone, middle) === offset
    ? findChange(zone, offset, middle, after)
    : findChange(zone, offset, before, middle)
}

function offsetAt(zone: Zone, time: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT(.)(\d\d):(\d\d)(?::(\d\d))?/.exec(zone.format.format(time * 1000)) ?? []
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)
  return sign === '+' ? size : 0 - size
}
