// The exceptions against a plain simulation, which looks at each occurrence and walks from day to day.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compileCalendar } from '../../../src/domain/calendar/calendar.ts'
import { ExceptTimeline } from '../../../src/domain/calendar/except.ts'
import { clockIn, timeAtClock, timelineOf } from '../../../src/domain/schedule/index.ts'
import { shifts, weekdays } from '../../../src/spec/except.ts'

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000]
const DAYS = 45

// Each starts some weeks before its clocks change: by an hour, by half an hour, or at midnight.
const places = [
  ['UTC', '2028-02-10'],
  ['Europe/Berlin', '2027-03-10'],
  ['Europe/Berlin', '2027-10-10'],
  ['America/New_York', '2027-02-25'],
  ['Australia/Lord_Howe', '2027-09-15'],
  ['America/Santiago', '2027-03-15'],
  ['America/Santiago', '2027-08-20'],
  ['Pacific/Kiritimati', '2027-12-10'],
]

const expressions = [
  '0 9 L * *',
  '30 2 * * *',
  '30 2 * * 0,6',
  '0 0 * * *',
  '15 1,23 * * 1,5',
  '*/30 0-3 * * *',
  '0 */5 1-20 * *',
]

const cases = fc.constantFrom(...places).chain(([timezone, date]) => {
  const start = Date.parse(date)
  const time = fc.integer({ min: 0, max: DAYS * 96 }).map((quarters) => start + quarters * 15 * MINUTE)
  const period = fc
    .tuple(time, fc.integer({ min: 1, max: 400 }))
    .map(([from, quarters]) => ({ from, until: from + quarters * 15 * MINUTE }))
  const bounds = { startAt: time, endAt: fc.oneof(time, fc.constant(start + DAYS * DAY)) }
  const calendar = fc.record({
    weekdays: fc.subarray([...weekdays], { maxLength: 3 }),
    dates: fc.array(
      time.map((at) => new Date(at).toISOString().slice(0, 10)),
      { maxLength: 8 },
    ),
    periods: fc.array(period, { maxLength: 2 }),
  })
  const schedule = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.constantFrom(...expressions).map((expression) => ({ kind: 'cron', expression, timezone })),
    },
    {
      weight: 2,
      arbitrary: fc.constantFrom(5, 24, 31).map((hours) => ({ kind: 'interval', everySeconds: hours * 3600 })),
    },
    { weight: 1, arbitrary: time.map((runAt) => ({ kind: 'once', runAt })) },
  )
  return fc.record({
    schedule: fc
      .tuple(schedule, fc.oneof(bounds.startAt, fc.constant(start)), bounds.endAt)
      .map(([rule, startAt, endAt]) => (rule.kind === 'once' ? rule : { ...rule, startAt, endAt })),
    except: fc.record({
      periods: fc.array(period, { maxLength: 2 }),
      shift: fc.constantFrom(...shifts),
      timezone: fc.constant(timezone),
    }),
    calendars: fc.array(calendar, { maxLength: 2 }),
    windows: fc.array(fc.tuple(time, time), { minLength: 4, maxLength: 4 }),
  })
})

function listAll(timeline, after = 0, until = Date.UTC(2029, 0)) {
  const times = []
  for (let time = timeline.next(after, until); time !== null; time = timeline.next(time, until)) times.push(time)
  return times
}

function simulate({ schedule, except: { periods, shift, timezone }, calendars }) {
  const reading = (time) => +clockIn(timezone, time)
  const isBlocked = (time) => {
    const clock = clockIn(timezone, time)
    const [date, weekday] = [clock.toISOString().slice(0, 10), weekdays[(clock.getUTCDay() + 6) % 7]]
    const inPeriod = ({ from, until }) => time >= from && time < until
    const blocks = (each) => each.dates.includes(date) || each.weekdays.includes(weekday) || each.periods.some(inPeriod)
    return periods.some(inPeriod) || calendars.some(blocks)
  }
  /** The length of the gap, if the clocks jumped so lately that `time` could be one of the skipped readings. */
  const gapBefore = (time) => {
    const gap = reading(time) - reading(time - 2 * HOUR) - 2 * HOUR
    return gap > 0 && reading(time) - reading(time - gap) > gap ? gap : 0
  }
  const own = listAll(timelineOf(schedule))
  const result = new Set(own.filter((time) => !isBlocked(time)))
  for (const time of shift === 'NONE' ? [] : own.filter(isBlocked)) {
    let [wanted, landing] = [reading(time), time]
    while (isBlocked(landing)) {
      wanted += shift === 'NEXT_DAY' ? DAY : -DAY
      landing = timeAtClock(timezone, wanted)
    }
    const slack = reading(landing) - wanted || gapBefore(time)
    const near = own.find((other) => Math.abs(other - landing) <= slack)
    const isInBounds = landing >= (schedule.startAt ?? 0) && landing <= (schedule.endAt ?? Infinity)
    if (isInBounds && (near === undefined || isBlocked(near))) result.add(landing)
  }
  return { occurrences: [...result].sort((a, b) => a - b), blocked: own.filter(isBlocked) }
}

test('occurrences, counts and what is reported as blocked are those of a day-by-day simulation', async () => {
  await fc.assert(
    fc.asyncProperty(cases, async (given) => {
      const compile = async (each) => ({
        name: 'c',
        ...(await compileCalendar({ ...each, holidays: [], events: null })),
      })
      const timeline = new ExceptTimeline(given.schedule, given.except, await Promise.all(given.calendars.map(compile)))
      const { occurrences, blocked } = simulate(given)
      expect(listAll(timeline)).toEqual(occurrences)
      for (const [after, until] of given.windows.map((pair) => pair.toSorted((a, b) => a - b))) {
        const within = occurrences.filter((time) => time > after && time <= until)
        expect([timeline.next(after, until), timeline.count(after, until)]).toEqual([within[0] ?? null, within.length])
      }
      const reported = [...timeline.blockedBetween(0, Date.UTC(2029, 0))]
      expect(reported.reduce((sum, { count }) => sum + count, 0)).toBe(blocked.length)
      for (const { movedTo } of reported) if (movedTo) expect(occurrences).toContain(movedTo)
    }),
    { seed: 15, numRuns: 600 },
  )
})
