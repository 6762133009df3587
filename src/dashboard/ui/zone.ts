/** The zones that share a list of offsets from UTC, each in minutes and holding from an instant on. */
export type ZoneRules = { names: string[]; offsets: [from: number, minutes: number | null][] }[]

const MINUTE = 60_000
const HOUR = 60 * MINUTE
export const DAY = 86_400_000

export const localZone = new Intl.DateTimeFormat().resolvedOptions().timeZone

let offsets: ZoneRules[number]['offsets'] = []

/** A browser's own rules may be older than the server's, and would show a job of 09:00 at 08:00. */
export function adoptZoneRules(rules: ZoneRules) {
  offsets = rules.find(({ names }) => names.includes(localZone))?.offsets ?? []
}

const clockOf = (time: number) => new Date(time).toISOString().slice(0, 19)

const browserOffsetAt = (time: number) => -new Date(time).getTimezoneOffset()

const offsetAt = (time: number) => offsets.findLast(([from]) => from <= time)?.[1] ?? browserOffsetAt(time)

/** Where the browser's rules are out of date: the right clock as a time in UTC, and a name for its offset. */
export function correctedClock(time: number) {
  const offset = offsetAt(time)
  if (offset === browserOffsetAt(time)) return null
  const name = `GMT${offset < 0 ? '-' : '+'}${clockOf(Math.abs(offset) * MINUTE).slice(11, 16)}`
  return { clock: time + offset * MINUTE, name }
}

/** An instant as a `datetime-local` input holds it, to the second. */
export const clockAt = (time: number) => clockOf(time + offsetAt(time) * MINUTE)

/** The instants at which clocks show a typed time: none in a skipped hour, and two in a repeated one. */
export function instantsOf(clock: string) {
  const asUtc = Date.parse(`${clock}Z`)
  const nearby = new Set([offsetAt(asUtc - DAY), offsetAt(asUtc + DAY)])
  return [...nearby].flatMap((offset) => (offsetAt(asUtc - offset * MINUTE) === offset ? asUtc - offset * MINUTE : []))
}

/** When the day that begins at `midnight` in UTC begins here. Where clocks skip midnight, that is as they jump. */
export const dayStart = (midnight: number) =>
  instantsOf(clockOf(midnight))[0] ?? midnight - offsetAt(midnight - DAY) * MINUTE

/** A time field holds the stored instant until someone types into it, as a clock's time may stand for two. */
export const isStored = (time: string) => time.endsWith('Z')

/** The instant in a time field, unless the clocks skip it. */
export const instantIn = (time: string) => (isStored(time) ? Date.parse(time) : instantsOf(time)[0])

/** The first full hour that is a day or more from now. */
export const inADay = () => new Date(Math.ceil((Date.now() + DAY) / HOUR) * HOUR).toISOString()
