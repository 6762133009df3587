import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextOccurrences, spacingOf } from '../../src/domain/schedule/index.ts'
import { breachOfInterval } from '../../src/domain/tenant/interval.ts'

const now = new Date('2030-01-01T00:00:00Z')
const bounds = { startAt: null, endAt: null }
const cron = (expression, timezone = 'UTC') => ({ kind: 'cron', expression, timezone, ...bounds })
const every = (everySeconds) => ({ kind: 'interval', everySeconds, startAt: +now, endAt: null })
const rule = (parts, more = '') => ({
  kind: 'recurrence',
  rule: `DTSTART:20300101T000000\nRRULE:${parts}${more && `\n${more}`}`,
  timezone: 'UTC',
  ...bounds,
})
const shift = { except: { calendarIds: [], periods: [], shift: 'NEXT_DAY', timezone: null } }
const oddDays = Array.from({ length: 182 }, (_, index) => 2 * index + 1).join()

test.each([
  [60, cron('* * * * *', 'Europe/Berlin'), {}, null],
  [60, rule('FREQ=SECONDLY;BYSECOND=0'), {}, null],
  [60, rule('FREQ=SECONDLY;INTERVAL=61'), {}, null],
  [60, rule('FREQ=MINUTELY', 'RDATE:20400101T000030'), {}, 'are 30 seconds apart'],
  [60, rule('FREQ=MINUTELY', 'RDATE:20400101T000030'), { expiresAt: new Date('2039-01-01') }, null],
  [60, rule('FREQ=HOURLY', 'RDATE:20400101T003000'), {}, null],
  [60, rule('FREQ=SECONDLY;INTERVAL=7;BYSECOND=0,1'), {}, 'too intricate'],
  [60, every(1), { maxRuns: 1 }, null],
  [60, cron('0,1 0 0 * * *'), { maxRuns: 2 }, 'are 1 second apart'],
  [60, every(61), shift, 'the shift could bring two of these 1 second apart'],
  [60, every(420), shift, null],
  [60, rule('FREQ=DAILY', 'RDATE:20400101T120030'), shift, 'the shift could'],
  [7200, cron('0 0,23 * * MON'), {}, null],
  [7200, cron('0 0,23 * * MON'), shift, 'the shift could'],
  [86_400, cron('0 9 * * *', 'Europe/Berlin'), shift, null],
  [86_400, rule('FREQ=DAILY;BYHOUR=9', 'RDATE:20300601T090000'), shift, null],
  [172_800, cron('0 9 * * MON,WED,FRI'), {}, null],
  [172_800, rule(`FREQ=YEARLY;BYYEARDAY=${oddDays},366`), {}, 'are 86,400 seconds apart'],
  [604_800, cron('0 9 * * MON', 'Europe/Berlin'), shift, null],
])('under %i seconds, %j with %j gives %s', (seconds, schedule, more, breach) => {
  const job = { schedule, except: null, expiresAt: null, maxRuns: null, runCount: 0, ...more }
  expect(breachOfInterval(job, seconds * 1000, now)).toEqual(breach && expect.stringContaining(breach))
})

test('no rule’s occurrences or times of day are closer than its parts say', () => {
  const part = (name, max) =>
    fc.uniqueArray(fc.nat(max), { maxLength: 3 }).map((values) => (values.length > 0 ? `;${name}=${values}` : ''))
  const rules = fc.tuple(
    fc.constantFrom('SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY').map((frequency) => `FREQ=${frequency}`),
    fc.constantFrom(1, 7, 11, 13, 61).map((interval) => `;INTERVAL=${interval}`),
    part('BYSECOND', 59),
    part('BYMINUTE', 59),
    part('BYHOUR', 23),
  )
  const closest = (times) => Math.min(...times.slice(1).map((time, index) => time - times[index]))
  const holds = (parts) => {
    const schedule = rule(parts.join(''))
    const times = nextOccurrences(schedule, +now, 200).map((time) => time / 1000)
    const inDay = [...new Set(times.map((time) => time % 86_400))].sort((a, b) => a - b)
    const { least, leastInDay } = spacingOf(schedule)
    expect(closest(times)).toBeGreaterThanOrEqual(least)
    expect(closest([...inDay, inDay[0] + 86_400])).toBeGreaterThanOrEqual(leastInDay)
  }
  fc.assert(fc.property(rules, holds), { seed: 1, numRuns: 150 })
})
