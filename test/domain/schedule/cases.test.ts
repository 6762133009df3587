import { describe, expect, test } from 'vitest'
import { checkCron, nextOccurrences, occurrencesBetween } from '../../../src/domain/schedule/index.ts'
import cases from './cases.json' with { type: 'json' }
import { cron } from './support.ts'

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

describe('known refusals', () => {
  test.each(cases.filter((entry) => entry.error))('$name', ({ expression, timezone, error }) => {
    expect(checkCron(expression, timezone)).toEqual({
      field: error.includes('zone') ? 'timezone' : 'expression',
      message: expect.stringContaining(error),
    })
  })
})
