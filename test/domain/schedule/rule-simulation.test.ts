import { spawnSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextOccurrence, nextOccurrences, occurrencesBetween } from '../../../src/domain/schedule/index.ts'
import { rulesOf, stamp, textOf, WEEKDAYS } from './random-rules.ts'
import { refusalOf, rule } from './support.ts'

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000]
const UNITS = { SECONDLY: SECOND, MINUTELY: MINUTE, HOURLY: HOUR }
const range = (length) => Array.from({ length }, (_, index) => index)
const midnightOf = (wall) => wall - (wall % DAY)

function allowsDay(parts, start, day) {
  const { FREQ, BYMONTH, BYWEEKNO, BYYEARDAY, BYMONTHDAY, BYDAY, WKST = 'MO' } = parts
  const [at, first] = [new Date(day), new Date(start)]
  const [year, month] = [at.getUTCFullYear(), at.getUTCMonth()]
  const [inMonth, inYear] = [
    [Date.UTC(year, month), Date.UTC(year, month + 1)],
    [Date.UTC(year, 0), Date.UTC(year + 1, 0)],
  ]
  // A day's place among those `step` apart, from the start and from the end.
  const places = (time, [from, to], step) => [Math.floor((time - from) / step) + 1, -Math.ceil((to - time) / step)]
  const fits = (listed, found) => !listed || found.some((place) => listed.includes(place))
  const name = WEEKDAYS[at.getUTCDay()]
  const numbered = places(day, FREQ === 'MONTHLY' || BYMONTH ? inMonth : inYear, 7 * DAY).map((place) => place + name)
  const middle = day + (3 - ((at.getUTCDay() - WEEKDAYS.indexOf(WKST) + 7) % 7)) * DAY
  const weekYear = new Date(middle).getUTCFullYear()
  const likeStart = {
    WEEKLY: at.getUTCDay() === first.getUTCDay(),
    MONTHLY: at.getUTCDate() === first.getUTCDate(),
    YEARLY: at.getUTCDate() === first.getUTCDate() && (BYMONTH || month === first.getUTCMonth()),
  }
  return (
    (BYWEEKNO || BYYEARDAY || BYMONTHDAY || BYDAY || (likeStart[FREQ] ?? true)) &&
    fits(BYMONTH, [month + 1]) &&
    fits(BYMONTHDAY, places(day, inMonth, DAY)) &&
    fits(BYYEARDAY, places(day, inYear, DAY)) &&
    fits(BYDAY, [name, ...numbered]) &&
    fits(BYWEEKNO, places(middle, [Date.UTC(weekYear, 0), Date.UTC(weekYear + 1, 0)], 7 * DAY))
  )
}

/** Walks the calendar a day at a time, counting periods as they begin. Returns the clock readings before `end`. */
function simulate(parts, start, end) {
  const { FREQ, INTERVAL = 1, WKST = 'MO', BYSETPOS, COUNT } = parts
  const unit = UNITS[FREQ] ?? DAY
  const field = (listed, size, length) =>
    listed?.toSorted((a, b) => a - b) ?? (unit <= size ? range(length) : [Math.floor(start / size) % length])
  const times = field(parts.BYHOUR, HOUR, 24).flatMap((hour) =>
    field(parts.BYMINUTE, MINUTE, 60).flatMap((minute) =>
      field(parts.BYSECOND, SECOND, 60).map((second) => hour * HOUR + minute * MINUTE + second * SECOND),
    ),
  )
  const begins = (at) =>
    ({
      WEEKLY: WEEKDAYS[at.getUTCDay()] === WKST,
      MONTHLY: at.getUTCDate() === 1,
      YEARLY: at.getUTCDate() === 1 && at.getUTCMonth() === 0,
    })[FREQ] ?? true
  let day = midnightOf(start)
  while (!begins(new Date(day))) day -= DAY
  const periods = new Map()
  for (let period = -1; day < end || !begins(new Date(day)); day += DAY) {
    if (begins(new Date(day))) period++
    for (const time of allowsDay(parts, start, day) ? times : []) {
      const number = unit < DAY ? Math.floor((day + time) / unit) - Math.floor(start / unit) : period
      if (number % INTERVAL !== 0) continue
      if (!periods.has(number)) periods.set(number, [])
      periods.get(number).push(day + time)
    }
  }
  const isPicked = (_, index, { length }) =>
    !BYSETPOS || BYSETPOS.includes(index + 1) || BYSETPOS.includes(index - length)
  const walls = [...periods.values()].flatMap((members) => members.filter(isPicked))
  return walls.filter((wall) => wall >= start && wall < end).slice(0, COUNT)
}

/** Null if the rule is refused for how rarely it occurs. */
function accepted(text) {
  const refusal = refusalOf({ recurrence: { rule: text } })
  expect(refusal).toMatch(/accepted|never occurs|years/)
  return refusal.startsWith('accepted') ? rule(text) : null
}

/** From the start, and when asked from anywhere. */
function expectOccurrences(schedule, expected, before, end, askedAt) {
  expect(occurrencesBetween(schedule, before, end, 0).count).toBe(expected.length)
  expect(nextOccurrences({ ...schedule, endAt: end }, before, 300).join()).toBe(expected.slice(0, 300).join())
  for (const after of askedAt) {
    const left = expected.filter((time) => time > after)
    expect(nextOccurrence({ ...schedule, endAt: end }, after)).toBe(left[0] ?? null)
    expect(occurrencesBetween(schedule, after, end, 2)).toEqual({ count: left.length, newest: left.slice(-2) })
  }
}

const starts = fc
  .integer({ min: Date.UTC(2019, 0) / SECOND, max: Date.UTC(2031, 0) / SECOND })
  .map((second) => second * SECOND)

test.each([
  ['YEARLY', 3000, 150],
  ['MONTHLY', 900, 150],
  ['WEEKLY', 400, 150],
  ['DAILY', 400, 100],
  ['HOURLY', 60, 100],
  ['MINUTELY', 8, 60],
  ['SECONDLY', 2, 30],
])('%s rules match a day-by-day simulation', (frequency, days, numRuns) => {
  let occurring = 0
  const property = fc.property(rulesOf(frequency), starts, (parts, start) => {
    const end = start + days * DAY
    const expected = simulate(parts, start, end + 1)
    const text = `DTSTART:${stamp(start)}Z\nRRULE:${textOf(parts)}`
    const schedule = accepted(text)
    if (!schedule) return void (/never/.test(refusalOf({ recurrence: { rule: text } })) && expect(expected).toEqual([]))
    if (expected.length > 0) occurring++
    expectOccurrences(
      schedule,
      expected,
      start - 400 * DAY,
      end,
      [0.13, 0.5, 0.81].map((share) => start + share * days * DAY),
    )
  })
  fc.assert(property, { seed: days, numRuns })
  expect(occurring).toBeGreaterThan(numRuns / 3)
})

// Each change as its instant, and the offsets in hours before and after.
test.each([
  ['Europe/Berlin', '2024-03-31T01:00Z', 1, 2],
  ['Europe/Berlin', '2024-10-27T01:00Z', 2, 1],
  ['America/Santiago', '2024-09-08T04:00Z', -4, -3],
  ['America/Santiago', '2024-04-07T03:00Z', -3, -4],
  ['Australia/Lord_Howe', '2024-10-05T15:30Z', 10.5, 11],
  ['Antarctica/Troll', '2024-03-31T01:00Z', 0, 2],
  ['Pacific/Apia', '2011-12-30T10:00Z', -10, 14],
])('rules match the simulation round the clock change of %s at %s', (zone, instant, before, after) => {
  const change = Date.parse(instant)
  const timeOf = (wall) => wall - (wall < change + Math.max(before, after) * HOUR ? before : after) * HOUR
  const rules = rulesOf('DAILY', 'HOURLY', 'MINUTELY').map((parts) => ({
    ...parts,
    BYMONTH: undefined,
    BYMONTHDAY: undefined,
    BYYEARDAY: undefined,
  }))
  const property = fc.property(rules, fc.nat(1440), fc.nat(200), (parts, minutes, nth) => {
    const [start, end] = [midnightOf(change) - 3 * DAY + minutes * MINUTE, change + 2 * DAY]
    const all = [...new Set(simulate(parts, start, end + DAY).map(timeOf))]
      .sort((a, b) => a - b)
      .filter((time) => time <= end)
    const [excluded, added] = [all[nth % all.length] ?? 0, change + nth * MINUTE]
    const schedule = accepted(
      `DTSTART;TZID=${zone}:${stamp(start)}\nRRULE:${textOf(parts)}\nEXDATE:${stamp(excluded)}Z\nRDATE:${stamp(added)}Z`,
    )
    const expected = [...new Set([...all, added])].filter((time) => time !== excluded).sort((a, b) => a - b)
    const askedAt = [-61, -1, 0, 14, 45, 75].map((offset) => change + offset * MINUTE)
    if (schedule) expectOccurrences(schedule, expected, start - DAY, end, askedAt)
  })
  fc.assert(property, { seed: change / HOUR, numRuns: 50 })
})

const DATEUTIL = `
import itertools, json, sys
from dateutil.rrule import rrulestr
print(json.dumps([[f'{time.isoformat()}Z' for time in itertools.islice(rrulestr(text), 12)] for text in json.load(sys.stdin)]))`
const python = ['python3', '/usr/bin/python3'].find((name) => spawnSync(name, ['-c', 'import dateutil']).status === 0)

test.skipIf(!python)('rules agree with python-dateutil', () => {
  const samples = fc.sample(fc.tuple(rulesOf('YEARLY', 'MONTHLY', 'WEEKLY', 'DAILY', 'HOURLY'), starts), {
    seed: 1,
    numRuns: 400,
  })
  const texts = samples
    // dateutil counts BYSETPOS in the first week from DTSTART, where the standard counts from the week's start.
    .filter(([{ FREQ, BYSETPOS }]) => !(FREQ === 'WEEKLY' && BYSETPOS))
    .map(([parts, start]) => `DTSTART:${stamp(start)}\nRRULE:${textOf(parts)}`)
    .filter(accepted)
  const { stdout } = spawnSync(python, ['-c', DATEUTIL], { input: JSON.stringify(texts), encoding: 'utf8' })
  const answers = JSON.parse(stdout)
  expect(answers.length).toBeGreaterThan(250)
  for (const [index, text] of texts.entries()) {
    expect(nextOccurrences(rule(text), 0, 12), text).toEqual(answers[index].map(Date.parse))
  }
})
