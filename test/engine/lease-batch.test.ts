import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Gates, HOST_SHARE, LANE_LIMIT } from '../../src/engine/delivery/gates.ts'
import { LeaseBatch } from '../../src/engine/delivery/lease-batch.ts'
import { countBy, destinations, to } from './support.ts'

const entriesFor = (destination, count, maxAttempts = 15) =>
  Array.from({ length: count }, () => ({ ...destination, attempts: 0, maxAttempts }))

/** A node that claims from `outbox` as the dispatcher does, and again whenever a gate says that it has room. */
function nodeWith(outbox, { depth = 2, bytes = 0 } = {}) {
  const node = { outbox, running: [], hasRoom: false, claim }
  const gates = new Gates(
    (ticket) => node.running.push(ticket),
    () => (node.hasRoom = true),
  )
  function claim() {
    node.hasRoom = false
    const batch = new LeaseBatch(gates, bytes, depth)
    const admitted = new Set(node.outbox.filter((task) => batch.admit(task)))
    node.outbox = node.outbox.filter((task) => !admitted.has(task))
    for (const task of admitted) gates.enter(task)
    batch.markFullGates()
  }
  return Object.assign(node, { gates })
}

test('a backlog is worked off without polling, in bounded queues, and a last try never waits in one', () => {
  const backlogs = fc.array(fc.tuple(destinations, fc.integer({ min: 1, max: 250 }), fc.constantFrom(1, 15)), {
    maxLength: 14,
  })
  const property = fc.property(backlogs, fc.nat(50), (backlog, stride) => {
    const tasks = backlog.flatMap((group) => entriesFor(...group))
    const node = nodeWith(tasks)
    const lastTries = tasks.filter(({ maxAttempts }) => maxAttempts === 1)
    const finished = new Set()
    const claim = () => {
      node.claim()
      const accountedFor = new Set([...node.outbox, ...node.running.map(({ item }) => item), ...finished])
      expect(lastTries.filter((task) => !accountedFor.has(task))).toEqual([])
      expect(Math.max(...[...node.gates.lanes.values()].map(({ load }) => load))).toBeLessThanOrEqual(3 * LANE_LIMIT)
    }
    claim()
    while (node.running.length > 0) {
      for (const ticket of node.running.splice((finished.size * stride) % node.running.length, 40)) {
        finished.add(ticket.item)
        node.gates.leave(ticket)
      }
      if (node.hasRoom) claim()
    }
    expect(finished.size).toBe(tasks.length)
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})

test('a full lane keeps no other from being claimed', () => {
  const node = nodeWith([...entriesFor(to(0, 'dead'), 1000), ...entriesFor(to(0, 'live'), 5)])
  node.claim()
  expect(node.gates.full()).toEqual([to(0, 'dead').lane])
  expect(Object.keys(countBy(node.outbox, 'lane'))).toEqual([to(0, 'dead').lane])
})

test('a node that holds too many bytes takes only a share for each host', () => {
  const node = nodeWith([...entriesFor(to(0, 0), 10), ...entriesFor(to(1, 0), 10)], { bytes: 2 ** 30 })
  node.claim()
  expect(
    Object.values(
      countBy(
        node.running.map(({ item }) => item),
        'host',
      ),
    ),
  ).toEqual([HOST_SHARE, HOST_SHARE])
})
