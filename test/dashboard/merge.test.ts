import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BLANK } from '../../src/dashboard/editor/draft.ts'
import { readJob } from '../../src/dashboard/editor/input.ts'
import { merge } from '../../src/dashboard/editor/merge.ts'

const EVERY = 'schedule.interval.everySeconds'
const HEADERS = 'target.webhook.headers'

function merged(start, mine, theirs) {
  const base = { ...BLANK, ...start }
  const { draft, conflicts } = merge({ base, mine: { ...base, ...mine }, theirs: { ...base, ...theirs } })
  return { draft, conflicts, job: readJob(draft).job, contested: conflicts.map(({ name }) => name) }
}

test('all that was typed is kept, the rest is taken, and just what both changed differently is a conflict', () => {
  const texts = ['name', 'dedupeKey', 'schedule.cron.expression', 'target.webhook.url', 'policy.maxAttempts']
  const edits = fc.dictionary(fc.constantFrom(...texts), fc.constantFrom('1', '2'))
  fc.assert(
    fc.property(edits, edits, (mine, theirs) => {
      const { draft, contested } = merged({}, mine, theirs)
      expect(draft).toEqual({ ...BLANK, ...theirs, ...mine })
      expect(contested.toSorted()).toEqual(
        texts.filter((name) => mine[name] && theirs[name] && mine[name] !== theirs[name]).sort(),
      )
    }),
    { seed: 7 },
  )
})

test('labels are added and removed one by one', () => {
  const { job, contested } = merged({ labels: 'a, b' }, { labels: 'b, mine' }, { labels: 'a, "x, y"' })
  expect([job.labels, contested]).toEqual([['x, y', 'mine'], []])
})

test('an edited target stays whole when the newer version has another kind, and is a conflict', () => {
  const start = { 'target.webhook.url': 'https://example.com/' }
  const { job, contested } = merged(start, { 'target.webhook.payload': '1' }, { target: 'MESSAGE' })
  expect(job.target).toMatchObject({ webhook: { url: 'https://example.com/', payload: 1 } })
  expect(contested).toEqual(['target'])
})

test('a kind that was only tried out does not undo their new kind', () => {
  const { draft, contested } = merged({}, { 'target.agent.message': 'Hm' }, { target: 'MESSAGE' })
  expect([draft.target, contested]).toEqual(['MESSAGE', []])
})

test('an interval’s number and unit go together, and apart from its end', () => {
  const start = { schedule: 'interval' }
  const both = merged(start, { [EVERY]: '5' }, { intervalUnit: 'hours' })
  expect([both.job.schedule.interval.everySeconds, both.contested]).toEqual([300, [EVERY]])
  const apart = merged(start, { 'schedule.interval.endAt': '2099-01-01T00:00' }, { intervalUnit: 'hours' })
  expect([apart.job.schedule.interval.everySeconds, apart.contested]).toEqual([54_000, []])
})

/** `a` is stored, `a=1` is stored and retyped, and `+a=1` is new. */
const headers = (line) => ({
  [HEADERS]: line
    .split(' ')
    .filter(Boolean)
    .map((word, key) => {
      const [name, value = ''] = word.replace('+', '').split('=')
      return { key, name, value, stored: word[0] !== '+' }
    }),
})

test.each([
  ['a', 'a +m=1', 'a t', 'a t +m=1', undefined],
  ['a b', 'b', 'a', '', undefined],
  ['a', 'a=1', 'a t', 't a=1', undefined],
  ['a', 'a=1', '', 'a=1', ''],
  ['', '+X=1 +m=1', 'x', '+X=1 +m=1', 'x +m=1'],
])('headers “%s”, edited to “%s” and to “%s”, become “%s”', (base, mine, theirs, expected, theirSide) => {
  const { draft, conflicts } = merged(headers(base), headers(mine), headers(theirs))
  expect(draft).toMatchObject(headers(expected))
  expect(conflicts.map((conflict) => conflict.theirs)).toEqual(theirSide === undefined ? [] : [headers(theirSide)])
})
