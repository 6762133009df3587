import { expect, test } from 'vitest'
import { manualFireId, newId, scheduledFireId } from '../../src/domain/ids.ts'
import { HOST_LIMIT } from '../../src/engine/admission/gates.ts'
import { DEAD_AFTER } from '../../src/engine/admission/throttle.ts'
import { countBy, nodeWith, SUCCESS, tasksFor, to } from './support.ts'

const TOO_MANY = { kind: 'retry', error: 'HTTP 429', retryAfterMs: 1000 }
const DOWN = { kind: 'retry', error: 'Could not connect' }

const layouts = [
  ['one URL', to(0, 0)],
  ['a URL each', (k) => to(0, k)],
]

const limiters = {
  'in each second': () => {
    const taken = new Map()
    return (now) =>
      taken.set(Math.floor(now / 1000), (taken.get(Math.floor(now / 1000)) ?? 0) + 1).get(Math.floor(now / 1000)) <= 100
  },
  'evenly, with a burst of five': () => {
    let freeAt = 0
    return (now) => {
      if (freeAt - now > 50) return false
      freeAt = Math.max(freeAt, now) + 10
      return true
    }
  },
}

test.each(layouts.flatMap((layout) => Object.keys(limiters).map((limiter) => [layout[0], limiter, layout[1]])))(
  '2,000 fires to %s, which takes 100 a second %s, all arrive within a minute and keep their tries',
  (_, limiter, destination) => {
    const tasks = tasksFor(destination, 2000)
    const [node, takes] = [nodeWith(tasks), limiters[limiter]()]
    let taken = 0
    node.lease()
    node.run(60_000, (_, now) => (takes(now) && ++taken ? SUCCESS : TOO_MANY))
    expect(taken).toBe(2000)
    expect(node.started.length - taken).toBeLessThan(2 * HOST_LIMIT)
    expect(Math.max(...tasks.map(({ attempts }) => attempts))).toBeLessThanOrEqual(3)
  },
)

test('a URL that asks for a pause gets it, and its neighbour does not', () => {
  const node = nodeWith(tasksFor(to(0, 'busy'), 1))
  const answer = ({ lane }, now) =>
    lane.endsWith('busy') && now < 100 ? { ...TOO_MANY, retryAfterMs: 20_000 } : SUCCESS
  node.lease()
  node.run(1000, answer)
  node.ready.push(...tasksFor(to(0, 'busy'), 100), ...tasksFor(to(0, 'free'), 100))
  node.run(18_000, answer)
  expect(countBy(node.started, 'lane')).toEqual({ [to(0, 'busy').lane]: 1, [to(0, 'free').lane]: 100 })
  node.run(60_000, answer)
  expect([node.started.length, node.gates.isAtRest, node.gates.lanes.size]).toEqual([202, true, 0])
})

test.each(layouts)(
  'a dead receiver with %s is probed once a second, and gets all when it is back',
  (_, destination) => {
    const node = nodeWith(tasksFor(destination, 3000))
    node.lease()
    node.run(1000, () => DOWN)
    const before = node.started.length
    expect(before).toBeLessThanOrEqual(HOST_LIMIT + DEAD_AFTER)
    node.run(120_000, () => DOWN)
    expect(node.started.length - before).toBeGreaterThan(100)
    expect(node.started.length - before).toBeLessThanOrEqual(121)

    let taken = 0
    node.run(5000, () => ++taken && SUCCESS)
    expect(taken).toBe(3000)
  },
)

test.each(layouts)(
  'last tries to a limited receiver with %s wait in the database, and still get their turns',
  (_, destination) => {
    const node = nodeWith(tasksFor(destination, 10))
    node.lease()
    node.run(100, () => TOO_MANY)
    node.ready = tasksFor(destination, 20, { maxAttempts: 1 })
    node.lease()
    expect(node.started).toHaveLength(10)
    node.run(30_000, () => SUCCESS)
    expect(node.started).toHaveLength(30)
  },
)

test.each([15, 1])(
  'manual fires with %i tries probe a paused URL once a second, and a success ends the pause',
  (maxAttempts) => {
    const idOf = (make) => make(newId('Lineage'), new Date())
    const byHand = (count) => tasksFor(to(0, 0), count, { id: idOf(manualFireId), maxAttempts })
    const away = () => ({ ...TOO_MANY, retryAfterMs: 60_000 })
    const node = nodeWith(tasksFor(to(0, 0), 1))
    node.run(1000, away)
    node.ready.push(...tasksFor(to(0, 0), 3, { id: `${idOf(scheduledFireId)}_100` }), ...byHand(5))
    node.ready.reverse()
    node.run(750, away)
    expect(node.started).toHaveLength(2)

    node.run(5000, away)
    expect(node.started.length).toBeLessThanOrEqual(7)
    const before = node.started.length
    node.ready.unshift(...byHand(1))
    node.run(1250, () => SUCCESS)
    expect(node.started.length).toBeGreaterThan(before)
    node.run(15_000, () => SUCCESS)
    expect(new Set(node.started).size).toBe(10)
  },
)

test('a backfill waits out a pause', () => {
  const node = nodeWith(tasksFor(to(0, 0), 1))
  node.run(1000, () => ({ ...TOO_MANY, retryAfterMs: 60_000 }))
  node.ready = tasksFor(to(0, 0), 5, { id: manualFireId(newId('Lineage'), new Date()), backfillId: 'fill' })
  node.run(5000, () => SUCCESS)
  expect(node.started).toHaveLength(1)
})

test('a receiver that fails half of its requests is not slowed', () => {
  const node = nodeWith(tasksFor(to(0, 0), 1000))
  let count = 0
  node.lease()
  node.run(200, () => (count++ % 2 ? SUCCESS : DOWN))
  expect(node.started).toHaveLength(1000)
})
