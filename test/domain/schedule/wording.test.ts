import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { checkCron, describeSchedule, nextOccurrence } from '../../../src/domain/schedule/index.ts'
import { cron } from './support.ts'

describe('a description', () => {
  test.each([
    ['* * * * * *', 'Every second'],
    ['* * * * *', 'Every minute'],
    ['@hourly', 'Every hour'],
    ['0 */2 * * *', 'Every 2 hours'],
    ['@daily', 'At 00:00 every day'],
    ['30 9,17 * * 1-5', 'At 09:30 and 17:30 on Monday to Friday'],
    ['*/30 30 9 * * *', 'At 09:30:00 and 09:30:30 every day'],
    ['*/15 9-17 * * MON-FRI', 'Every 15 minutes, during 09:00-17:59, on Monday to Friday'],
    ['0 9-17 * * *', 'On the hour at 09:00 to 17:00'],
    ['*/35 * * * *', 'At minutes 0 and 35 of every hour'],
    ['5 * * * * *', 'At second 5 of every minute'],
    ['*/10 0-4 * * * *', 'Every 10 seconds of minutes 0 to 4 of every hour'],
    ['0 0 13 * 5', 'At 00:00 on day 13 of the month or on Friday'],
    ['0 0 1-7 * */7', 'At 00:00 on days 1 to 7 of the month, but only if it is Sunday'],
    ['0 0 1-31 * 1', 'At 00:00 every day'],
    ['0 0 1,L * *', 'At 00:00 on day 1 and the last day of the month'],
    ['0 0 * * 1#2,5L', 'At 00:00 on the second Monday of the month and the last Friday of the month'],
    ['0 0 LW * *', 'At 00:00 on the last weekday of the month'],
    ['0 0 15W,L-2 * *', 'At 00:00 on the weekday nearest to day 15 and the third-to-last day of the month'],
    [
      '0 23-1 * november-February Friday',
      'At 00:00, 01:00 and 23:00 on Friday, only in January, February, November and December',
    ],
    ['0 0 1 */6 *', 'At 00:00 on day 1 of the month, only in January and July'],
  ])('of %s is "%s"', (expression, words) => expect(describeSchedule(cron(expression))).toBe(`${words} (UTC)`))

  test('gives the zone and the bounds', () => {
    const bounds = { startAt: Date.parse('2027-01-01'), endAt: Date.parse('2027-02-01T10:00:00.250Z') }
    const boundsInWords = 'from 2027-01-01 00:00:00 UTC, until 2027-02-01 10:00:00.250 UTC'
    expect(describeSchedule(cron('@hourly', ' europe/rome', bounds))).toBe(`Every hour (Europe/Rome), ${boundsInWords}`)
    expect(describeSchedule({ kind: 'interval', everySeconds: 5400, ...bounds })).toBe(
      `Every 90 minutes, ${boundsInWords}`,
    )
    expect(describeSchedule({ kind: 'once', runAt: bounds.startAt })).toBe('Once, at 2027-01-01 00:00:00 UTC')
    expect(describeSchedule(cron('@hourly', 'Asia/Kolkata'))).toBe('Every hour (Asia/Kolkata)')
  })
})

describe('a refusal', () => {
  test.each([
    ['0, 30 * * * *', 'empty item'],
    ['H/5 * * * *', 'H is not supported'],
    ['0 0 32W * *', 'day of month out of range'],
    ['0 0 L-31 * *', '"L-31" in the day of month field'],
    ['0 0 * * LW', '"LW" in the day of week field'],
    ['0 0 0 * *', 'day of month out of range'],
    ['0 25-2 * * *', 'hour out of range'],
    ['0 0 * * MONTAG', '"MONTAG" in the day of week field'],
    ['0 0 * * 1#6', '"1#6" in the day of week field'],
    ['0 0 * * \0', '"\\u0000" in the day of week field'],
    ['0 0 31 4,6 *', 'never occurs'],
    ['@secondly', 'unsupported macro'],
    [`${'1,'.repeat(600)}1 * * * *`, 'longer than 1000'],
  ])('of expression %# says "$1"', (expression, cause) => {
    expect(checkCron(expression, 'UTC')).toEqual({ field: 'expression', message: expect.stringContaining(cause) })
  })

  test.each(['', '+02:00', 'UTC+2', 'BST', 'IST', 'New York', 'UTC\0'])(
    'of the zone %j suggests an IANA name',
    (zone) => {
      expect(checkCron('@daily', zone)).toEqual({ field: 'timezone', message: expect.stringContaining('IANA') })
    },
  )
})

test('any text in a field is either refused, or occurs and can be described', () => {
  const pieces = fc.constantFrom(...'* ? , - / # L l W H ( ) . 0 1 2 5 7 31 60 1e1 MON sun feb THU é'.split(' '))
  const texts = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''))
  let accepted = 0
  const property = fc.property(texts, fc.nat(5), (text, position) => {
    const expression = Array(6).fill('*').with(position, text).join(' ')
    if (checkCron(expression, 'UTC')) return
    accepted++
    expect(nextOccurrence(cron(expression), 0)).toBeGreaterThan(0)
    expect(describeSchedule(cron(expression))).not.toMatch(/undefined|NaN| {2}|on of/)
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
  expect(accepted).toBeGreaterThan(100)
})
