import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BLANK, rebase } from '../../src/dashboard/editor/draft.ts'
import { readJob } from '../../src/dashboard/editor/input.ts'

const texts = ['name', 'labels', 'dedupeKey', 'schedule.cron.expression', 'target.webhook.url', 'policy.maxAttempts']
const edits = fc.dictionary(
  fc.constantFrom(...texts),
  fc.string().map((text) => `edited ${text}`),
)

test('moving a draft on to a newer version keeps all that was typed, and takes the rest', () => {
  fc.assert(
    fc.property(edits, edits, (mine, theirs) => {
      expect(rebase({ ...BLANK, ...mine }, BLANK, { ...BLANK, ...theirs })).toEqual({ ...BLANK, ...theirs, ...mine })
    }),
    { seed: 7 },
  )
})

test('an edited target stays whole when the newer version has another kind', () => {
  const base = { ...BLANK, 'target.webhook.url': 'https://example.com/' }
  const typed = { ...base, 'target.webhook.payload': '1' }
  const { target } = readJob(rebase(typed, base, { ...BLANK, target: 'MESSAGE' })).job
  expect(target).toMatchObject({ webhook: { url: 'https://example.com/', payload: 1 } })
})

test('a typed number of minutes does not become the newer version’s hours', () => {
  const base = { ...BLANK, schedule: 'interval' }
  const typed = { ...base, 'schedule.interval.everySeconds': '5' }
  const { schedule } = readJob(rebase(typed, base, { ...base, intervalUnit: 'hours' })).job
  expect(schedule).toMatchObject({ interval: { everySeconds: 300 } })
})

test('stray blanks and commas make no difference, and what cannot be read is named', () => {
  const { job, problems } = readJob({ ...BLANK, labels: ' a, ,b,a, ', maxRuns: ' 3 ', 'policy.maxAttempts': 'many' })
  expect(job).toMatchObject({ labels: ['a', 'b'], maxRuns: 3 })
  expect(problems).toEqual([{ field: ['policy', 'maxAttempts'], message: 'Enter a whole number.' }])
})
