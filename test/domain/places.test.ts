import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Places } from '../../src/domain/pool/places.ts'

const task = { line: '/pool', tenantId: null }

/** The times of all starts, when an endless line is looked at after each of these pauses. */
function startsOf(maxPerSecond, pauses) {
  const limit = { key: task.line, maxRunning: null, maxPerSecond, lastTurnMs: null, running: 0, kept: 0 }
  const starts = []
  let now = 1.8e12
  for (const pause of pauses) {
    now += pause
    for (const places = new Places([limit], new Date(now)); places.roomFor(task) > 0; starts.push(now))
      places.start(task)
  }
  return starts
}

test('no second holds more starts than maxPerSecond, however seldom or often the line is looked at', () => {
  const pauses = fc.array(fc.oneof({ weight: 30, arbitrary: fc.nat(60) }, fc.nat(3000)), {
    minLength: 100,
    maxLength: 200,
  })
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 200 }), pauses, (rate, pauses) => {
      const starts = startsOf(rate, pauses)
      expect(starts.filter((at, index) => starts[index + rate] - at < 1000)).toEqual([])
    }),
    { seed: 1, numRuns: 200 },
  )
})

test.each([0.5, 1, 10, 100, 1000])('a line that is looked at every 5 ms gets nine tenths of %d a second', (rate) => {
  expect(startsOf(rate, Array(2000).fill(5)).length).toBeGreaterThanOrEqual(9 * rate)
})
