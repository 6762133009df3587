import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BLANK, draftOf, sharedBounds } from '../../src/dashboard/editor/draft.ts'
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

const START = '2030-01-02T00:00:00.000Z'
const END = '2031-01-01T00:00:00.000Z'
const daily = (startAtGiven) =>
  draftOf({
    name: 'Daily',
    labels: [],
    schedule: { __typename: 'IntervalSchedule', everySeconds: 86_400, startAt: START, startAtGiven, endAt: END },
    target: { __typename: 'MessageTarget', conversationId: 'team' },
    policy: {},
  })

test.each([
  [true, START],
  [false, null],
])('a new interval or kind keeps the end, and the start if it was given (%s)', (startAtGiven, startAt) => {
  const choose = (draft, schedule) => ({ ...draft, ...Object.fromEntries(sharedBounds(draft)), schedule })
  const draft = daily(startAtGiven)
  const bounds = { startAt, endAt: END }
  expect(readJob({ ...draft, intervalUnit: 'minutes' }).job.schedule.interval).toMatchObject(bounds)
  expect(readJob(choose(choose(draft, 'once'), 'cron')).job.schedule.cron).toMatchObject(bounds)
})

test('stray blanks and commas make no difference, and what cannot be read is named', () => {
  const { job, problems } = readJob({ ...BLANK, labels: ' a, ,b,a, ', maxRuns: ' 3 ', 'policy.maxAttempts': 'many' })
  expect(job).toMatchObject({ labels: ['a', 'b'], maxRuns: 3 })
  expect(problems).toEqual([{ field: ['policy', 'maxAttempts'], message: 'Enter a whole number.' }])
})
