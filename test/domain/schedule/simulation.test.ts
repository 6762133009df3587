import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextOccurrence, nextOccurrences, occurrencesBetween } from '../../../src/domain/schedule/index.ts'
import { cron } from './support.ts'

const MINUTE = 60_000
const DAY = 86_400_000

// Both hemispheres, changes at midnight, of half an hour and of two hours, for Ramadan, and of a whole day.
const ZONES = `America/New_York America/Santiago America/Havana America/Nuuk America/St_Johns Atlantic/Azores
  Europe/London Europe/Dublin Europe/Berlin Africa/Cairo Asia/Beirut Asia/Gaza Australia/Lord_Howe Australia/Adelaide
  Pacific/Chatham Pacific/Easter Antarctica/Troll`.split(/\s+/)
// Past years, since Intl is the reference here and its rules may be older than ours.
const ZONE_YEARS = [
  ...ZONES.map((zone) => [zone, 2024]),
  ['Africa/Casablanca', 2024],
  ['America/Sao_Paulo', 2018],
  ['Pacific/Apia', 2011],
  ['Pacific/Kwajalein', 1969],
]

/** Reads the zone's clock straight from Intl, as milliseconds of a UTC calendar. */
function clockOf(timeZone) {
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' })
  return (time) => Date.parse(`${format.format(time).replace(' ', 'T')}Z`)
}

function daysOfChange(clock, year) {
  const days = Array.from({ length: 365 }, (_, index) => Date.UTC(year, 0, 1 + index))
  return days.filter((day) => clock(day + DAY) - clock(day) !== DAY)
}

/** A field's text, with the values that it stands for worked out independently of the parser. */
function field(min, max, likely) {
  const value = fc.oneof(fc.integer({ min, max }), fc.constantFrom(...likely))
  const step = fc.integer({ min: 1, max: Math.ceil(max / 2) })
  const stepped = (text, from, to, by) => ({ text, has: (n) => n >= from && n <= to && (n - from) % by === 0 })
  const item = fc.oneof(
    value.map((n) => stepped(`${n}`, n, n, 1)),
    fc.tuple(value, value, step).map(([a, b, by]) => {
      const [from, to] = [Math.min(a, b), Math.max(a, b)]
      return stepped(`${from}-${to}/${by}`, from, to, by)
    }),
  )
  const list = fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => ({
    text: items.map(({ text }) => text).join(','),
    has: (n) => items.some(({ has }) => has(n)),
  }))
  const star = fc.constant(stepped('*', min, max, 1))
  return {
    star,
    any: fc.oneof(
      list,
      list,
      star,
      step.map((by) => stepped(`*/${by}`, min, max, by)),
    ),
  }
}

const mostlyStar = ({ star, any }) => fc.oneof(star, star, any)
const patterns = fc.tuple(
  field(0, 59, [0, 30, 45]).any,
  field(0, 23, [0, 1, 2, 3, 23]).any,
  mostlyStar(field(1, 31, [1, 28, 31])),
  mostlyStar(field(1, 12, [3, 4, 10, 11])),
  mostlyStar(field(0, 6, [0, 6])),
)

/** What a cron daemon would do, waking each minute to read the clock. */
function simulate([minute, hour, date, month, weekday], readings) {
  const starred = ({ text }) => text.startsWith('*')
  const matches = (wall) => {
    const at = new Date(wall)
    if (!minute.has(at.getUTCMinutes()) || !hour.has(at.getUTCHours()) || !month.has(at.getUTCMonth() + 1)) return false
    const days = [date.has(at.getUTCDate()), weekday.has(at.getUTCDay())]
    return starred(date) || starred(weekday) ? days.every(Boolean) : days.some(Boolean)
  }
  let handled = readings[0].wall - MINUTE
  const anyUnhandledMatch = (wall) => {
    let found = false
    while (handled < wall) {
      handled += MINUTE
      found ||= matches(handled)
    }
    return found
  }
  const fires = starred(minute) || starred(hour) ? matches : anyUnhandledMatch
  return readings.filter(({ wall }) => fires(wall)).map(({ time }) => time)
}

test.each(ZONE_YEARS)('occurrences match a simulation round the clock changes of %s in %i', (zone, year) => {
  const clock = clockOf(zone)
  const changes = daysOfChange(clock, year)
  expect(changes).not.toEqual([])
  for (const day of changes) {
    const times = Array.from({ length: 3 * 1440 }, (_, index) => day - DAY + index * MINUTE)
    const readings = times.map((time) => ({ time, wall: clock(time) }))
    const [before, end] = [times[0] - 1, times.at(-1)]
    const askedAt = times.filter((_, index) => index % 47 === 0)
    const property = fc.property(patterns, (fields) => {
      const schedule = cron(fields.map(({ text }) => text).join(' '), zone, { endAt: end })
      const expected = simulate(fields, readings)
      expect(nextOccurrences(schedule, before, 5000).join()).toBe(expected.join())
      // Also when asked from anywhere, such as the second pass of a fold.
      const wrongFrom = askedAt.filter((after) => {
        const left = expected.filter((time) => time > after)
        const answers = [nextOccurrence(schedule, after), occurrencesBetween(schedule, after, end, 2)]
        return !isDeepStrictEqual(answers, [left[0] ?? null, { count: left.length, newest: left.slice(-2) }])
      })
      expect(wrongFrom).toEqual([])
    })
    fc.assert(property, { seed: day / DAY, numRuns: 15 })
  }
})
