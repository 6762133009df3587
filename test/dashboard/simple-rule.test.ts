import { expect, test } from 'vitest'
import { readRule, ruleText, USUAL_RULE } from '../../src/dashboard/editor/simple-rule.ts'
import { describeSchedule } from '../../src/domain/schedule/index.ts'
import { rule } from '../domain/schedule/support.ts'

test.each([
  [{ frequency: 'DAILY', interval: '3', time: '00:05' }, 'Every 3 days at 00:05'],
  [{ interval: '2', weekdays: ['TU', 'SU'] }, 'Every 2 weeks on Tuesday and Sunday at 09:00'],
  [{ frequency: 'MONTHLY', date: '31' }, 'Every month on day 31 at 09:00'],
  [{ frequency: 'MONTHLY', place: '-1', day: 'WEEKDAY' }, 'Every month on the last weekday at 09:00'],
  [{ frequency: 'MONTHLY', place: '-1', day: 'DAY' }, 'Every month on the last day at 09:00'],
  [
    { frequency: 'YEARLY', month: '11', place: '4', day: 'TH' },
    'Every year in November on the fourth Thursday at 09:00',
  ],
])('the controls %j say "%s", and read it back', (change, words) => {
  const controls = { ...USUAL_RULE, ...change }
  expect(describeSchedule(rule(ruleText(controls)))).toContain(`${words} (UTC)`)
  expect(readRule(ruleText(controls))).toEqual(controls)
})

test.each([
  'FREQ=DAILY',
  'FREQ=DAILY;BYHOUR=9,17;BYMINUTE=0',
  'FREQ=DAILY;BYHOUR=9;BYMINUTE=0;COUNT=3',
  'FREQ=HOURLY;BYHOUR=9;BYMINUTE=0',
  'FREQ=MONTHLY;BYDAY=SA,SU;BYSETPOS=1;BYHOUR=9;BYMINUTE=0',
  'DTSTART:20300101T090000Z\nRRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0',
])('%j says what the controls cannot, and stays text', (text) => expect(readRule(text)).toBeNull())
