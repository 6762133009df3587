import { expect, test } from 'vitest'
import { drawFaults, inflict } from '../../chaos/faults/schedule.ts'
import { Random } from '../../chaos/random.ts'

const kinds = [...'abcdefgh'].map((name, index) => ({ name, weight: 1 + index * 3 }))
const draw = (count, seed) => drawFaults(kinds, count, new Random(seed)).map(({ name }) => name)
const atOnce = { gapMs: 0, stormLength: 10, calmMs: 0, restMs: 0 }

test('a seed fixes the order of faults, and another seed gives another', () => {
  expect(draw(100, 'one')).toEqual(draw(100, 'one'))
  expect(draw(100, 'one')).not.toEqual(draw(100, 'two'))
})

test('the shortest run has every kind of fault, however rare', () => {
  expect(draw(kinds.length, 'one').sort()).toEqual([...'abcdefgh'])
})

test('a fault that hits nothing is tried again, and fails the run if it never does', async () => {
  const faultThat = (hits) => ({ name: 'shy', aim: () => ({ part: 'node', land: async () => hits.shift() }) })
  const strikes = []
  await inflict([faultThat([false, true])], atOnce, new Random(''), (...strike) => strikes.push(strike.at(-1)))
  expect(strikes).toEqual([false, true])
  await expect(inflict([faultThat([])], atOnce, new Random(''), () => {})).rejects.toThrow('"shy" hit nothing')
})
