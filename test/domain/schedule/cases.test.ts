import { describe, expect, test } from 'vitest'
import { checkCron, nextOccurrences, occurrencesBetween } from '../../../src/domain/schedule/index.ts'
import cases from './cases.json' with { type: 'json' }
import quartz from './quartz-and-eventbridge.json' with { type: 'json' }
import rules from './recurrence.json' with { type: 'json' }
import { cron, saved } from './support.ts'

describe('known occurrences', () => {
  test.each(cases.filter((entry) => entry.expected))('$name', ({ expression, timezone, from, expected }) => {
    const schedule = cron(expression, timezone)
    const times = expected.map(Date.parse)
    expect(checkCron(expression, timezone)).toBeNull()
    expect(nextOccurrences(schedule, Date.parse(from), times.length)).toEqual(times)
    expect(occurrencesBetween(schedule, Date.parse(from), times.at(-1), 2)).toEqual({
      count: times.length,
      newest: times.slice(-2),
    })
  })
})

describe.each([
  ['python-dateutil', rules],
  ['Quartz 2.3', quartz],
])('the answers of %s', (_, answers) => {
  test.each(answers)('case %#', ({ schedule: input, from, expected }) => {
    const [schedule, times] = [saved(input), expected.map(Date.parse)]
    expect(nextOccurrences(schedule, Date.parse(from), 6)).toEqual(times)
    expect(occurrencesBetween(schedule, Date.parse(from), times.at(-1), 0).count).toBe(times.length)
  })
})

describe('known refusals', () => {
  test.each(cases.filter((entry) => entry.error))('$name', ({ expression, timezone, error }) => {
    expect(checkCron(expression, timezone)).toEqual({
      field: error.includes('zone') ? 'timezone' : 'expression',
      message: expect.stringContaining(error),
    })
  })
})
