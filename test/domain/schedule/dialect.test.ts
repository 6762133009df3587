import { expect, test } from 'vitest'
import { checkCron, dialectFlaw, nextOccurrence } from '../../../src/domain/schedule/index.ts'
import { cron } from './support.ts'

test.each([
  ['0 10 * * ? *', /EventBridge.* "0 10 \* \* \*"/],
  ['0/15 * * * ? *', /EventBridge.* "0\/15 \* \* \* \*"/],
  ['cron(0 18 ? * mon-fri *)', /EventBridge.* "0 18 \* \* MON-FRI"/],
  ['15 10 ? * 2-6 *', /EventBridge.* "15 10 \* \* MON-FRI"/],
  ['15 10 ? * 6L 2029', /EventBridge.* "15 10 \* \* FRIL".*year.*startAt/],
  ['0 8 1W * ? *', /EventBridge.*five fields/],
  ['0 0 12 ? * 2-6', /Quartz.*Spring.* "0 0 12 \? \* MON-FRI" .*Quartz.* "0 0 12 \? \* TUE-SAT" .*Spring/],
  ['0 0 12 ? * 6#3', /"0 0 12 \? \* FRI#3".*"0 0 12 \? \* SAT#3"/],
  ['0 0 12 ? * 1,7', /"0 0 12 \? \* SUN,SAT".*"0 0 12 \? \* MON,SUN"/],
  ['0 0 12 ? * 0', /Quartz.*Spring.*by name/],
  ['0 0 12 ? * */2', /Quartz.*Spring.*by name/],
  ['? 10 * * *', /Quartz.*day fields.*\*/],
  ['0 0 1 ? *', /Quartz.*day fields/],
  ['0 ?/5 * * * *', /Quartz.*day fields/],
])('%s is refused, with its dialect and what to write', (expression, words) => {
  expect(checkCron(expression, 'UTC')).toEqual({ field: 'expression', message: expect.stringMatching(words) })
  expect(dialectFlaw(expression)).toMatch(words)
})

test.each(['0 10 ? * 5', '0 10 1 * ?', '0 0 12 * * ?', '0 0 12 ? * MON-FRI', '0 0 12 ? * FRI#3', '0 0 12 * * 2-6'])(
  '%s has one meaning, and is accepted',
  (expression) => {
    expect(checkCron(expression, 'UTC')).toBeNull()
    expect(dialectFlaw(expression)).toBeNull()
  },
)

test.each([
  ['0 10 * * ? *', '2027-01-03T00:10Z'],
  ['0 0 12 ? * 2-6', '2027-01-05T12:00Z'],
])('a stored %s fires as it did', (expression, next) => {
  expect(nextOccurrence(cron(expression), Date.parse('2027-01-03'))).toBe(Date.parse(next))
})
