import { describe, expect, test } from 'vitest'
import { describeSchedule, misreading, sameSchedule } from '../../../src/domain/schedule/index.ts'
import { coming, cron, refusalOf, saved } from './support.ts'

const pasted = (expression, more = {}, circumstances = {}) => saved({ cron: { expression, ...more } }, circumstances)

test.each([
  ['0 10 * * ? *', 'EVENTBRIDGE', 'At 10:00 every day'],
  [' Cron( 0 18 ? * mon-friday * ) ', 'EVENTBRIDGE', 'At 18:00 on Monday to Friday'],
  ['15 10 ? * 6L 2029-2031', 'EVENTBRIDGE', 'At 10:15 on the last Friday of the month, in 2029 to 2031'],
  ['0 0 12 ? * 2/2 *', 'QUARTZ', 'At 12:00 on Monday, Wednesday and Friday'],
  ['0 0 12 ? * L *', 'QUARTZ', 'At 12:00 on Saturday'],
  ['0 /20 * * * ? *', 'QUARTZ', 'Every 20 minutes'],
  ['0 10 ? * 5', 'STANDARD', 'At 10:00 on Friday'],
  ['0 0 12 * * ?', 'STANDARD', 'At 12:00 every day'],
  ['0 0 12 ? * FRI#3', 'STANDARD', 'At 12:00 on the third Friday of the month'],
  ['0 0 12 * * 2-6', 'STANDARD', 'At 12:00 on Tuesday to Saturday'],
])('%s is recognised as %s', (expression, dialect, words) => {
  const schedule = pasted(expression)
  expect(schedule).toMatchObject({ expression, dialect })
  expect(describeSchedule(schedule)).toBe(`${words} (UTC)`)
  expect(misreading(schedule)).toBeNull()
})

test('an ambiguous expression is refused with both meanings, and a dialect settles it', () => {
  const expression = '0 0 12 ? * 2-6'
  expect(refusalOf({ cron: { expression } })).toMatch(
    /^dialect: .*QUARTZ .*Monday to Friday.*STANDARD .*Tuesday to Saturday/,
  )
  const [quartz, spring] = ['QUARTZ', 'STANDARD'].map((dialect) => pasted(expression, { dialect }))
  expect([coming(quartz, 5).at(-1), coming(spring, 5).at(-1)]).toEqual(['2027-01-11T12:00', '2027-01-09T12:00'])
  expect(sameSchedule(quartz, spring)).toBe(false)
  expect(misreading(spring)).toBeNull()
  expect(pasted(expression, {}, { previous: quartz }).dialect).toBe('QUARTZ')
})

test.each([
  [
    '0 22-1 * * *',
    ['2027-01-04T22:00', '2027-01-04T23:00', '2027-01-05T00:00', '2027-01-05T01:00', '2027-01-05T22:00'],
  ],
  ['0 22-3/4 * * *', ['2027-01-04T22:00', '2027-01-05T02:00', '2027-01-05T22:00']],
  ['0 0 * * 6-1', ['2027-01-09T00:00', '2027-01-10T00:00', '2027-01-11T00:00', '2027-01-16T00:00']],
  ['0 0 * * 7-1', ['2027-01-10T00:00', '2027-01-11T00:00', '2027-01-17T00:00']],
  ['0 0 1W 5 *', ['2027-05-03T00:00']],
  ['0 0 31W * *', ['2027-01-29T00:00', '2027-03-31T00:00', '2027-05-31T00:00', '2027-07-30T00:00']],
  ['0 0 L-29 * *', ['2027-03-02T00:00', '2027-04-01T00:00']],
])('%s fires when it says', (expression, times) => expect(coming(pasted(expression), times.length)).toEqual(times))

test("Quartz's 0/1 is every hour, also the one that clocks repeat", () => {
  const schedule = pasted('0 0 0/1 * * ? *', { timezone: 'Europe/Berlin' })
  expect(coming(schedule, 2, '2027-10-30T23:30Z')).toEqual(['2027-10-31T00:00', '2027-10-31T01:00'])
})

test('CRON_TZ names the zone, also in an update, and may not contradict timezone', () => {
  const expression = 'CRON_TZ=asia/calcutta 0 9 * * *'
  const schedule = pasted(expression, {}, { previous: cron('@daily', 'Europe/Rome') })
  expect([schedule.timezone, ...coming(schedule, 1)]).toEqual(['Asia/Calcutta', '2027-01-05T03:30'])
  expect(pasted(expression, { timezone: 'Asia/Kolkata' }).timezone).toBe('Asia/Calcutta')
  expect(refusalOf({ cron: { expression, timezone: 'UTC' } })).toMatch(/^timezone: .*Calcutta.*UTC/)
  expect(refusalOf({ cron: { expression: 'TZ=Mars @daily' } })).toMatch(/^expression: "Mars" is an unknown time zone/)
})

test.each([
  ['rate(5 minutes)', /interval.*everySeconds: 300\b/],
  ['@every 1h30m', /interval.*everySeconds: 5400\b/],
  ['@every 500ms', /interval.*everySeconds$/],
  ['at(2030-01-01T09:00:00)', /once.*runAt/],
  ['OnCalendar=Mon..Fri *-*-* 09:30:00', /systemd.*"30 9 \* \* MON-FRI"/],
  ['*-*-01 04:00', /systemd.*"0 4 1 \* \*"/],
  ['*:0/15', /systemd.*"0\/15 \* \* \* \*"/],
  ['OnCalendar=weekly', /systemd.*"0 0 \* \* MON"/],
  ['Fri *-*-13 00:00', /systemd.*such as/],
  ['FREQ=DAILY', /recurrence/],
  ['? 10 * * *', /day fields/],
  ['cron(0 10 * * * *)', /exactly one of the two day fields/],
  ['cron(0 10 * * ?)', /EventBridge needs 6 fields/],
  ['0 0 12 ? * 0 *', /1-7, where 1 is Sunday/],
  ['0 0 12 ? JAN/3 MON *', /step after a name/],
  ['0 10 * * ? 27', /"27" in the year field/],
  ['0 10 29 2 ? 2029', /never occurs/],
])('%s is refused, with what to write', (expression, words) => {
  expect(refusalOf({ cron: { expression } })).toMatch(new RegExp(`^expression: .*${words.source}`))
})

test('a Windows zone is refused with its IANA name', () => {
  expect(refusalOf({ cron: { expression: '@daily', timezone: 'w. europe standard time' } })).toMatch(
    /^timezone: .*Windows.*Europe\/Berlin/,
  )
})

describe.each([
  ['0 10 * * ? *', '2027-01-04T14:10', /EventBridge.*at 10:00 every day.*EVENTBRIDGE/, 'EVENTBRIDGE'],
  ['0 0 12 ? * 1-5', '2027-01-05T12:00', /QUARTZ .*Sunday to Thursday/, 'QUARTZ'],
])('%s, stored without a dialect,', (expression, next, advice, dialect) => {
  const previous = cron(expression)

  test('keeps its meaning, also when it is given again', () => {
    for (const schedule of [previous, pasted(expression, { timezone: 'Etc/UTC' }, { previous })]) {
      expect(coming(schedule, 1)).toEqual([next])
      expect(misreading(schedule)).toMatch(advice)
    }
    expect(sameSchedule(previous, pasted(expression, { dialect: 'STANDARD' }, { previous }))).toBe(true)
  })

  test('changes once it is given one', () => {
    const schedule = pasted(expression, { dialect }, { previous })
    expect(coming(schedule, 7)).not.toEqual(coming(previous, 7))
    expect(misreading(schedule)).toBeNull()
  })
})

test('the advice on an ambiguous stored expression offers only what ends it', () => {
  const previous = cron('0 0 12 ? * 2-6')
  expect(misreading(previous)).toMatch(/weekdays by name/)
  expect(misreading(previous)).not.toMatch(/STANDARD/)
  const named = pasted('0 0 12 ? * TUE-SAT', {}, { previous })
  expect(coming(named, 7)).toEqual(coming(previous, 7))
  expect(sameSchedule(previous, named)).toBe(false)
  expect(misreading(named)).toBeNull()
})
