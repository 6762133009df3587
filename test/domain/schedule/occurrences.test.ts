import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  nextOccurrence,
  nextOccurrences,
  occurrencesBetween,
  sameSchedule,
} from '../../../src/domain/schedule/index.ts'
import { cron } from './support.ts'

const at = Date.parse
const DAY = 86_400_000

describe('the next occurrences', () => {
  test('of a cron schedule include both bounds', () => {
    const [startAt, endAt] = [at('2027-02-01T09:00Z'), at('2027-02-02T09:00Z')]
    expect(nextOccurrences(cron('0 9 * * *', 'UTC', { startAt, endAt }), 0, 5)).toEqual([startAt, endAt])
    expect(nextOccurrences(cron('0 9 * * *', 'UTC', { startAt: startAt + 1, endAt: endAt - 1 }), 0, 5)).toEqual([])
  })

  test('of an interval keep the phase of its start', () => {
    const schedule = { kind: 'interval', everySeconds: 10, startAt: 50_123, endAt: 70_123 }
    expect(nextOccurrences(schedule, 0, 5)).toEqual([50_123, 60_123, 70_123])
    expect(nextOccurrence(schedule, 50_123)).toBe(60_123)
  })

  test('of a once schedule are its time, until that has come', () => {
    expect(nextOccurrences({ kind: 'once', runAt: 1001 }, 1000, 5)).toEqual([1001])
    expect(nextOccurrence({ kind: 'once', runAt: 1001 }, 1001)).toBeNull()
  })

  test('end with the year 9999', () => {
    const last = at('9999-12-31T23:59:59Z')
    expect(nextOccurrences(cron('* * * * * *', 'Pacific/Kiritimati'), last - 1, 5)).toEqual([last])
    expect(nextOccurrences({ kind: 'interval', everySeconds: 1, startAt: 0, endAt: null }, last - 1, 5)).toEqual([last])
  })

  test.each([
    ['0 0 29 2 *', 'UTC', '2096-03-01', ['2104-02-29T00:00Z']],
    ['0 0 29 2 */7', 'Europe/Paris', '2089-01-01', ['2128-02-28T23:00Z']],
    ['30 2 * 3 0#2', 'America/New_York', '2027-04-01', ['2028-03-12T07:00Z', '2029-03-11T07:00Z']],
    ['*/30 1 * 11 0#1', 'America/New_York', '2027-11-07T05:45Z', ['2027-11-07T06:00Z', '2027-11-07T06:30Z']],
    ['0 0 * * mon#1,fril,7#5', 'UTC', '2027-01-01', ['2027-01-04T00:00Z', '2027-01-29T00:00Z', '2027-01-31T00:00Z']],
    ['0 0 15,l * *', 'UTC', '2027-02-01', ['2027-02-15T00:00Z', '2027-02-28T00:00Z']],
    ['0 0 * * FRI-SUN', 'UTC', '2027-01-02', ['2027-01-03T00:00Z', '2027-01-08T00:00Z']],
    [' @Daily\r\n', ' asia/KOLKATA\t', '2027-01-01', ['2027-01-01T18:30Z']],
  ])('of %j in %j after %s', (expression, zone, after, expected) => {
    expect(nextOccurrences(cron(expression, zone), at(after), expected.length)).toEqual(expected.map(at))
  })
})

describe('the occurrences between two times', () => {
  test('count every second of a year with two clock changes', () => {
    const until = at('2028-01-01')
    expect(occurrencesBetween(cron('* * * * * *', 'Europe/Berlin'), at('2027-01-01'), until, 2)).toEqual({
      count: 365 * 86_400,
      newest: [until - 1000, until],
    })
  })

  test('agree with stepping through them', () => {
    const time = fc.noBias(fc.integer({ min: at('2027-03-01'), max: at('2027-11-30') }))
    const round = time.map((value) => value - (value % (DAY / 48)))
    const anyTime = fc.oneof(time, round)
    const bound = fc.option(anyTime, { freq: 2 })
    const schedules = fc.oneof(
      fc.record({
        kind: fc.constant('cron'),
        expression: fc.constantFrom('0,30 1-3 * * *', '*/20 30 2 * * 0', '*/30 1,2 * * *', '0 0 L * 1#2', '@yearly'),
        timezone: fc.constantFrom('UTC', 'America/New_York', 'Australia/Lord_Howe', 'America/Santiago'),
        startAt: bound,
        endAt: bound,
      }),
      fc.record({
        kind: fc.constant('interval'),
        everySeconds: fc.constantFrom(7200, 9999, 86_400),
        startAt: anyTime,
        endAt: bound,
      }),
      fc.record({ kind: fc.constant('once'), runAt: anyTime }),
    )
    const property = fc.property(schedules, anyTime, anyTime, fc.nat(20), (schedule, after, until, keep) => {
      const all = []
      let next = nextOccurrence(schedule, after)
      while (next !== null && next <= until) {
        all.push(next)
        next = nextOccurrence(schedule, next)
      }
      expect(occurrencesBetween(schedule, after, until, keep)).toEqual({
        count: all.length,
        newest: all.slice(Math.max(0, all.length - keep)),
      })
    })
    fc.assert(property, { seed: 1, numRuns: 400 })
  })
})

describe('two schedules', () => {
  const interval = { kind: 'interval', everySeconds: 60, startAt: 0, endAt: null }

  test('are the same whatever their blanks and letter case', () => {
    expect(sameSchedule(cron('0 9 * * MON', 'Europe/Rome'), cron(' 0\t9  * * mon', 'europe/rome '))).toBe(true)
    expect(sameSchedule(interval, { ...interval })).toBe(true)
  })

  test.each([
    [cron('1 11 * * *'), cron('11 1 * * *')],
    [cron('@daily'), cron('@daily', 'Europe/Rome')],
    [cron('@daily'), cron('@daily', 'UTC', { endAt: 1 })],
    [interval, { ...interval, startAt: 1 }],
    [interval, { ...interval, everySeconds: 61 }],
    [interval, { kind: 'once', runAt: 0 }],
    [
      { kind: 'once', runAt: 1 },
      { kind: 'once', runAt: 0 },
    ],
  ])('differ as %j and %j', (a, b) => expect(sameSchedule(a, b)).toBe(false))
})
