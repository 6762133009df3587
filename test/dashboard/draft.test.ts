import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BLANK, draftOf } from '../../src/dashboard/editor/draft.ts'
import { readJob } from '../../src/dashboard/editor/input.ts'
import { labelsText, readLabels } from '../../src/dashboard/editor/labels.ts'

test('any labels come back from their line as they were', () => {
  const label = fc.string({ unit: fc.constantFrom('a', 'b', ',', '"', ' '), minLength: 1 })
  fc.assert(
    fc.property(fc.uniqueArray(label), (labels) => {
      expect(readLabels(labelsText(labels))).toEqual(labels)
    }),
    { seed: 7 },
  )
})

test.each([
  ['the server’s own start gives way to a new interval', '2030-01-02T00:00:00.000Z', 'minutes', null],
  ['it stays with the same interval', '2030-01-02T00:00:00.000Z', 'days', '2030-01-02T00:00:00.000Z'],
  ['a start further off was chosen, and stays', '2030-02-01T00:00:00.000Z', 'minutes', '2030-02-01T00:00:00.000Z'],
  ['a start in the past delays nothing, and stays', '2029-01-01T00:00:00.000Z', 'minutes', '2029-01-01T00:00:00.000Z'],
])('%s', (_, startAt, intervalUnit, sent) => {
  const draft = draftOf({
    name: 'Daily',
    labels: [],
    createdAt: '2030-01-01T00:00:00.000Z',
    schedule: { __typename: 'IntervalSchedule', everySeconds: 86_400, startAt },
    target: { __typename: 'MessageTarget', conversationId: 'team' },
    policy: {},
  })
  expect(readJob({ ...draft, intervalUnit }).job.schedule.interval.startAt).toBe(sent)
})

test('stray blanks and commas make no difference, and what cannot be read is named', () => {
  const { job, problems } = readJob({ ...BLANK, labels: ' a, ,b,a, ', maxRuns: ' 3 ', 'policy.maxAttempts': 'many' })
  expect(job).toMatchObject({ labels: ['a', 'b'], maxRuns: 3 })
  expect(problems).toEqual([{ field: ['policy', 'maxAttempts'], message: 'Enter a whole number.' }])
})
