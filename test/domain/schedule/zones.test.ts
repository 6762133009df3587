import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  checkCron,
  clockIn,
  describeSchedule,
  nextOccurrence,
  nextOccurrences,
  occurrencesBetween,
  tzdataVersion,
} from '../../../src/domain/schedule/index.ts'
import { findProgram } from '../../support/programs.ts'
import { cron } from './support.ts'

const at = Date.parse

test.each([
  ['America/Vancouver', '2027-01-15T16:00Z'],
  ['canada/pacific', '2027-01-15T16:00Z'],
  ['America/Edmonton', '2027-01-15T15:00Z'],
  ['America/Winnipeg', '2027-01-15T14:00Z'],
  ['Africa/Casablanca', '2027-01-15T09:00Z'],
  ['America/Vancouver', '9999-01-15T16:00Z'],
  ['Europe/Berlin', '2499-07-15T07:00Z'],
  ['Europe/Berlin', '2500-07-15T07:00Z'],
  ['Australia/Sydney', '9999-07-15T23:00Z'],
])('09:00 in %s is %s', (zone, time) => {
  expect(nextOccurrence(cron('0 9 * * *', zone), at(time.slice(0, 10)))).toBe(at(time))
})

test.each([2498, 2898])('no day is lost or doubled where the listed rules end or repeat, after %i', (year) => {
  const [from, to] = [Date.UTC(year, 0), Date.UTC(year + 3, 0)]
  for (const zone of ['America/New_York', 'Australia/Sydney', 'Asia/Tokyo']) {
    expect(occurrencesBetween(cron('30 2 * * *', zone), from, to, 0).count).toBe((to - from) / 86_400_000)
  }
})

test('every zone that Intl lists is known', () => {
  expect(Intl.supportedValuesOf('timeZone').filter((zone) => checkCron('@daily', zone))).toEqual([])
})

const RETIRED = 'AST4 AST4ADT EST5 EST5EDT CST6 CST6CDT MST7 MST7MDT PST8 PST8PDT YST9 YST9YDT HST10'
  .split(' ')
  .map((name) => `SystemV/${name}`)
  .concat('US/Pacific-New', 'Canada/East-Saskatchewan')

test.each(RETIRED)('%s, which only Intl still knows, keeps its times', (timeZone) => {
  const clock = new Intl.DateTimeFormat('sv', { timeZone, timeStyle: 'short' })
  for (const from of ['2027-01-01', '8000-01-01']) {
    const times = nextOccurrences(cron('30 1,3 * * 0', timeZone), at(from), 220)
    expect(new Set(times.map((time) => clock.format(time)))).toEqual(new Set(['01:30', '03:30']))
  }
})

test('a zone is described by the name that was typed, in its proper letter case', () => {
  expect(describeSchedule(cron('@hourly', 'asia/kolkata'))).toBe('Every hour (Asia/Kolkata)')
  expect(describeSchedule(cron('@hourly', 'us/eastern'))).toBe('Every hour (US/Eastern)')
})

const zdump = findProgram('zdump')

test.skipIf(!zdump)('clocks change when zdump says', () => {
  // Long settled rules only, since the system's version may differ from ours.
  const zones = ['Europe/Dublin', 'America/Santiago', 'Australia/Lord_Howe', 'America/St_Johns', 'Africa/Monrovia']
  const lines = ['1971,2025', '2497,2502', '9997,9999'].flatMap((years) =>
    execFileSync(zdump, ['-V', '-c', years, ...zones], { encoding: 'utf8' })
      .trim()
      .split('\n'),
  )
  expect(lines.length).toBeGreaterThan(500)
  const wrong = lines.filter((line) => {
    const [, zone, utc, offset] = /^(\S+) +(.+) UT = .* gmtoff=(\S+)$/.exec(line)
    const time = at(`${utc} UTC`)
    return +clockIn(zone, time) !== time + offset * 1000
  })
  expect(wrong).toEqual([])
})

test('the version of the rules is that of the pinned data', () => {
  const data = readFileSync('node_modules/moment-timezone/data/meta/latest.json', 'utf8')
  expect(tzdataVersion()).toBe(JSON.parse(data).version)
})
