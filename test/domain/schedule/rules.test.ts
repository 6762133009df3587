import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  describeSchedule,
  endOf,
  monthOf,
  sameSchedule,
  timelineOf,
  withPast,
} from '../../../src/domain/schedule/index.ts'
import { coming, NOW, refusalOf, rule, saved } from './support.ts'

const BERLIN = 'DTSTART;TZID=Europe/Berlin:20270105T090000'
const FORTNIGHTLY = 'FREQ=WEEKLY;INTERVAL=2;BYDAY=TU'

describe('a rule', () => {
  test.each([
    `${BERLIN}\r\nRRULE:${FORTNIGHTLY}\r\n`,
    `${BERLIN} RRULE:${FORTNIGHTLY}`,
    `${BERLIN}\\nRRULE:${FORTNIGHTLY};`,
    `\ufeff  ${BERLIN}\n\n  ${FORTNIGHTLY}`.toLowerCase(),
    `RRULE:FREQ=WEEKLY; INTERVAL=2;BYD\r\n AY=TU\r\n${BERLIN}\r\nDTEND;TZID=Europe/Berlin:20270105T100000`,
    `DTSTART;VALUE=DATE-TIME;TZID="Europe/Berlin":2027-01-05T09:00:00\nRRULE:${FORTNIGHTLY}`,
  ])('is read as people paste it: %j', (text) => {
    expect(coming(rule(text), 2, '2027-03-10')).toEqual(['2027-03-16T08:00', '2027-03-30T07:00'])
  })

  test('takes the offset from before a gap, and the first pass of a fold', () => {
    const nightly = rule('DTSTART;TZID=Europe/Berlin:20270101T023000\nRRULE:FREQ=DAILY')
    expect(coming(nightly, 2, '2027-03-28')).toEqual(['2027-03-28T01:30', '2027-03-29T00:30'])
    expect(coming(nightly, 2, '2027-10-31')).toEqual(['2027-10-31T00:30', '2027-11-01T01:30'])
  })

  test('adds RDATE and takes out EXDATE, in any zone, and by whole days', () => {
    const lines = [
      `${BERLIN}\nRRULE:FREQ=DAILY;BYHOUR=9,17;UNTIL=20270107`,
      'RDATE:20270105T080000Z,20270106T110000Z,20270110T110000Z/PT1H',
      'RDATE;VALUE=DATE:20270109',
      'EXDATE;VALUE=DATE:20270106',
      'EXDATE;TZID=Asia/Tokyo:20270107T170000',
    ]
    const times = ['05T08:00', '05T16:00', '07T16:00', '09T08:00', '10T11:00'].map((time) => `2027-01-${time}`)
    expect(coming(rule(lines.join('\n')), 9)).toEqual(times)
    expect(coming(rule(`${BERLIN}\nRDATE:20270201T120000`))).toEqual(['2027-01-05T08:00', '2027-02-01T11:00'])
  })

  test("is in its own zone, or else the given one, or else the job's", () => {
    const previous = rule('FREQ=DAILY', { timezone: 'Asia/Tokyo' })
    const zoneOf = (text, more = {}) => rule(`${text}\nRRULE:FREQ=DAILY`, more, { previous }).timezone
    expect(zoneOf(BERLIN)).toBe('Europe/Berlin')
    expect(zoneOf('DTSTART:20270105T090000Z')).toBe('UTC')
    expect(zoneOf('DTSTART:20270105T090000')).toBe('Asia/Tokyo')
    expect(zoneOf('', { timezone: null })).toBe('UTC')
    const fromUtc = rule('DTSTART:20270105T080000Z\nRRULE:FREQ=DAILY', { timezone: 'Europe/Berlin' })
    expect(coming(fromUtc, 1, '2027-07-01')).toEqual(['2027-07-01T07:00'])
    expect(refusalOf({ recurrence: { rule: `${BERLIN}\nFREQ=DAILY`, timezone: 'UTC' } })).toMatch(/^timezone: .*Berlin/)
  })

  test('fills a month day by day, however often it occurs', () => {
    const timeline = timelineOf(rule('FREQ=SECONDLY;BYDAY=SU', { timezone: 'Europe/Berlin' }))
    const { month, days } = monthOf(timeline, Date.parse(NOW), 2)
    const counts = Object.fromEntries(days.filter(({ count }) => count).map(({ date, count }) => [date, count]))
    expect({ month, counts }).toEqual({ month: 3, counts: { 7: 86_400, 14: 86_400, 21: 86_400, 28: 82_800 } })
  })
})

describe('a bare rule', () => {
  const later = { now: '2027-01-12T08:00:00Z' }

  test.each([
    ['FREQ=DAILY', ['2027-01-05T13:43:04', '2027-01-06T13:43:04']],
    ['FREQ=DAILY;BYHOUR=9', ['2027-01-05T09:00', '2027-01-06T09:00']],
    ['FREQ=HOURLY;BYMINUTE=50', ['2027-01-04T13:50', '2027-01-04T14:50']],
  ])('%s starts at creation', (text, times) => expect(coming(rule(text), 2)).toEqual(times))

  test.each(['FREQ=DAILY;COUNT=3', 'FREQ=DAILY;BYHOUR=13;COUNT=3', 'FREQ=MINUTELY;BYHOUR=13;COUNT=3'])(
    '%s has all of its count ahead',
    (text) => expect(coming(rule(text), 9)).toHaveLength(3),
  )

  test('starts at startAt, and takes its time of day', () => {
    const schedule = rule(FORTNIGHTLY, { startAt: new Date('2027-01-11T08:15Z'), timezone: 'Europe/Berlin' })
    expect(coming(schedule, 2)).toEqual(['2027-01-12T08:15', '2027-01-26T08:15'])
  })

  test('keeps its phase through updates, whether or not they send its start back', () => {
    const previous = rule(FORTNIGHTLY)
    for (const more of [{}, { startAt: new Date(previous.startAt) }]) {
      expect(sameSchedule(previous, rule(FORTNIGHTLY, more, { ...later, previous }))).toBe(true)
      const moved = rule(`${FORTNIGHTLY};BYHOUR=10`, more, { ...later, previous })
      expect(coming(moved, 1, later.now)).toEqual(['2027-01-19T10:00'])
    }
  })

  test('counts from the update that gives it a COUNT', () => {
    const counted = rule('FREQ=DAILY;BYHOUR=9;COUNT=2', {}, { ...later, previous: rule('FREQ=DAILY') })
    expect(coming(counted, 9, later.now)).toEqual(['2027-01-12T09:00', '2027-01-13T09:00'])
  })

  test('keeps its phase when it gains a COUNT, and counts from a start that comes with it', () => {
    const previous = rule(FORTNIGHTLY)
    const text = `${FORTNIGHTLY};COUNT=2`
    const counted = rule(text, {}, { ...later, previous })
    expect(coming(counted, 9, later.now)).toEqual(['2027-01-19T13:43:04', '2027-02-02T13:43:04'])
    expect(rule(text, {}, { ...later, previous: counted })).toEqual(counted)
    const start = { startAt: new Date(previous.startAt) }
    expect(rule(text, start, { ...later, previous })).toEqual(rule(text, start, later))
  })

  test.each([
    'WEEKLY;INTERVAL=2',
    'MONTHLY;INTERVAL=4;BYDAY=MO,FR;BYSETPOS=-1',
    'HOURLY;INTERVAL=7',
    'DAILY;INTERVAL=7',
  ])('has a past in its phase: FREQ=%s', (parts) => {
    // These 56 years are a whole number of fortnights.
    const old = rule(`FREQ=${parts}`, { startAt: new Date('1971-01-04T13:43:04Z') })
    expect(coming(withPast(rule(`FREQ=${parts}`)), 9, '2026-03-01')).toEqual(coming(old, 9, '2026-03-01'))
  })

  test('has no past before a start that was given, or from which it counts', () => {
    for (const schedule of [rule(FORTNIGHTLY, { startAt: new Date(later.now) }), rule('FREQ=DAILY;COUNT=3')]) {
      expect(withPast(schedule)).toBe(schedule)
    }
  })
})

test.each([
  [FORTNIGHTLY, 'Every 2 weeks on Tuesday at 09:00'],
  [
    'FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,SA;WKST=SU',
    'Every 2 weeks on Saturday and Sunday at 09:00, with weeks starting on Sunday',
  ],
  ['FREQ=DAILY;BYMONTH=6,7,8;BYHOUR=9,17', 'Every day at 09:00 and 17:00, only in June to August'],
  ['FREQ=DAILY;BYMINUTE=0,15,30,45;BYHOUR=9,10', 'Every day, every 15 minutes, during 09:00-10:59'],
  ['FREQ=MONTHLY', 'Every month on day 5 at 09:00'],
  ['FREQ=MONTHLY;BYMONTHDAY=1,-1,-2', 'Every month on day 1 and the second-to-last and last day at 09:00'],
  ['FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1', 'Every month on the last weekday at 09:00'],
  ['FREQ=MONTHLY;BYDAY=SA,SU;BYSETPOS=1', 'Every month on the first day that is Saturday or Sunday at 09:00'],
  ['FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13', 'Every month on day 13, but only if it is Friday, at 09:00'],
  [
    'FREQ=MONTHLY;BYMONTHDAY=30,31;BYSETPOS=-1',
    'Every month on days 30 and 31 at 09:00, but of these only the last in each month',
  ],
  ['FREQ=YEARLY', 'Every year in January on day 5 at 09:00'],
  ['FREQ=YEARLY;BYMONTHDAY=1', 'Every year on day 1 of each month at 09:00'],
  ['FREQ=YEARLY;BYMONTH=11;BYDAY=4TH', 'Every year in November on the fourth Thursday at 09:00'],
  ['FREQ=YEARLY;BYDAY=21MO', 'Every year on the 21st Monday of the year at 09:00'],
  ['FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO', 'Every year on Monday in week 20 at 09:00'],
  ['FREQ=YEARLY;BYYEARDAY=100', 'Every year on day 100 of the year at 09:00'],
  ['FREQ=HOURLY;INTERVAL=3;BYMINUTE=30;BYDAY=MO', 'Every 3 hours at minute 30, on Monday'],
  ['FREQ=MINUTELY;INTERVAL=20;BYHOUR=9,10', 'Every 20 minutes, during 09:00-10:59'],
])('%s is "%s"', (text, words) => {
  expect(describeSchedule(rule(`${BERLIN}\n${text}`))).toBe(`${words} (Europe/Berlin), from 2027-01-05 08:00:00 UTC`)
})

test.each([
  [{ recurrence: { rule: `${BERLIN}\nFREQ=DAILY;COUNT=3` } }, '2027-01-07T08:00Z'],
  [{ recurrence: { rule: `${BERLIN}\nFREQ=DAILY;UNTIL=20270107\nRDATE:20280101` } }, '2028-01-01T08:00Z'],
  [{ recurrence: { rule: `${BERLIN}\nRDATE:20280101`, endAt: new Date('2027-06-01') } }, '2027-06-01'],
  [{ recurrence: { rule: `${BERLIN}\nFREQ=DAILY\nRDATE:20280101` } }, null],
  [{ cron: { expression: '0 9 29 2 ? 2028-2030' } }, '2028-02-29T09:00Z'],
  [{ cron: { expression: '0 9 29 2 ? *' } }, null],
])('%j ends at %s', (input, end) => expect(endOf(saved(input))).toBe(end ? Date.parse(end) : Infinity))

test('a description has the count, and the dates that are added or taken out', () => {
  const text =
    'DTSTART:20270105T090000Z\nRRULE:FREQ=DAILY;COUNT=9\nRDATE:20270301\nEXDATE:20270106,20270107,20270108,20270109'
  expect(describeSchedule(rule(text))).toBe(
    'Every day at 09:00 (UTC), 9 times, from 2027-01-05 09:00:00 UTC, also at 2027-03-01 09:00:00 UTC, ' +
      'except 2027-01-06, 2027-01-07, 2027-01-08 and 1 more',
  )
})

test.each([
  ['FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30', 'never occurs'],
  ['FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30', 'never occurs'],
  [`${BERLIN}\nFREQ=SECONDLY;INTERVAL=2;BYSECOND=1`, 'never occurs'],
  ['FREQ=DAILY;INTERVAL=7;BYDAY=TU', 'never occurs'],
  ['FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6', 'never occurs'],
  [`${BERLIN}\nFREQ=DAILY;UNTIL=20260101`, 'never occurs'],
  [`${BERLIN}\nFREQ=DAILY;COUNT=1\nEXDATE:20270105`, 'never occurs'],
  ['FREQ=SECONDLY;INTERVAL=86399;BYHOUR=13;BYMINUTE=43;BYSECOND=0', 'years between'],
  ['FREQ=DAILY;COUNT=999999999', 'COUNT would last'],
  ['FREQ=DAILY;COUNT=2;UNTIL=20300101', 'not both'],
  ['FREQ=FORTNIGHTLY', 'one of SECONDLY'],
  ['FREQ=DAILY;INTERVAL=0', '"0" in INTERVAL'],
  ['FREQ=MONTHLY;BYMONTHDAY=0', '"0" in BYMONTHDAY'],
  ['FREQ=WEEKLY;BYDAY=TUE', '"TUE" in BYDAY'],
  ['FREQ=WEEKLY;BYDAY=2TU', 'numbered BYDAY'],
  ['FREQ=DAILY;BYHOUR=1;BYHOUR=2', 'BYHOUR twice'],
  ['FREQ=YEARLY;BYEASTER=0', '"BYEASTER" is no part'],
  ['FREQ=DAILY,BYHOUR=9', 'with ; between'],
  ['RRULE:BYDAY=MO', 'needs a FREQ'],
  [BERLIN, 'needs a FREQ'],
  ['RRULE:FREQ=DAILY\nRRULE:FREQ=WEEKLY', 'two RRULE'],
  ['RRULE:FREQ=DAILY\nEXRULE:FREQ=WEEKLY', 'EXRULE'],
  ['DTSTART:20270230T090000\nFREQ=DAILY', 'a day that exists'],
  ['DTSTART;TZID=Pacific Standard Time:20270105T090000\nFREQ=DAILY', 'America/Los_Angeles'],
  ['FREQ=DAILY\nEXDATE;TZID=Mars:20270105T090000', 'unknown time zone'],
  ['0 9 * * *', 'cron expression'],
  ['rate(5 minutes)', 'everySeconds: 300'],
  ['every tuesday', 'Cannot read'],
])('%j is refused: %s', (text, cause) => {
  const refusal = refusalOf({ recurrence: { rule: text } })
  expect(refusal).toMatch(/^rule: /)
  expect(refusal).toContain(cause)
})

test('any text is either refused, or can be described', () => {
  const starts = fc.constantFrom('', 'FREQ=DAILY;', 'FREQ=YEARLY;', `${BERLIN}\nFREQ=HOURLY;`)
  const names = 'BYDAY= BYHOUR= BYSETPOS= BYWEEKNO= COUNT= INTERVAL= UNTIL= \nRDATE: \nEXDATE: __proto__='.split(' ')
  const values = fc.constantFrom(...'1 -1 2,1 MO 1e3 999999999 99991231 10000101T000000Z " : ;'.split(' '), '')
  const parts = fc.array(fc.tuple(fc.constantFrom(...names), values), { maxLength: 2 })
  let accepted = 0
  const property = fc.property(starts, parts, (start, pairs) => {
    const text = start + pairs.map((pair) => pair.join('')).join(';')
    if (!refusalOf({ recurrence: { rule: text } }).startsWith('accepted')) return
    accepted++
    expect(describeSchedule(rule(text))).not.toMatch(/undefined|NaN|false| {2}/)
    expect(coming(rule(text), 1, '0999-01-01')).toHaveLength(1)
  })
  fc.assert(property, { seed: 1, numRuns: 1500 })
  expect(accepted).toBeGreaterThan(100)
})
