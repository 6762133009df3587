import fc from 'fast-check'
import { expect, test } from 'vitest'
import { HOST_SHARE, LANE_LIMIT } from '../../src/engine/admission/gates.ts'
import { countBy, destinations, nodeWith, tasksFor, to } from './support.ts'

test('a backlog is worked off without polling, in bounded queues, and few last tries wait in them', () => {
  const backlogs = fc.array(fc.tuple(destinations, fc.integer({ min: 1, max: 250 }), fc.constantFrom(1, 15)), {
    maxLength: 14,
  })
  const property = fc.property(backlogs, fc.nat(50), (backlog, stride) => {
    const tasks = backlog.flatMap(([destination, count, maxAttempts]) => tasksFor(destination, count, { maxAttempts }))
    const node = nodeWith(tasks, { depth: 2 })
    const lastTries = tasks.filter(({ maxAttempts }) => maxAttempts === 1)
    const finished = new Set()
    const lease = () => {
      node.lease()
      const accountedFor = new Set([...node.ready, ...node.running.map(({ item }) => item), ...finished])
      const waiting = countBy(
        lastTries.filter((task) => !accountedFor.has(task)),
        'lane',
      )
      expect(Math.max(...Object.values(waiting))).toBeLessThanOrEqual(4)
      expect(Math.max(...[...node.gates.lanes.values()].map(({ load }) => load))).toBeLessThanOrEqual(4 * LANE_LIMIT)
    }
    lease()
    while (node.running.length > 0) {
      for (const ticket of node.running.splice((finished.size * stride) % node.running.length, 40)) {
        finished.add(ticket.item)
        node.finish(ticket)
      }
      if (node.hasRoom) lease()
    }
    expect(finished.size).toBe(tasks.length)
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})

test('a full lane keeps no other from being leased', () => {
  const node = nodeWith([...tasksFor(to(0, 'dead'), 1000), ...tasksFor(to(0, 'live'), 5)], { depth: 2 })
  node.lease()
  expect(node.gates.full()).toEqual([to(0, 'dead').lane])
  expect(Object.keys(countBy(node.ready, 'lane'))).toEqual([to(0, 'dead').lane])
})

test('a node that holds too many bytes takes only a share for each host', () => {
  const node = nodeWith([...tasksFor(to(0, 0), 10), ...tasksFor(to(1, 0), 10)], { bytes: 2 ** 30 })
  node.lease()
  expect(
    Object.values(
      countBy(
        node.running.map(({ item }) => item),
        'host',
      ),
    ),
  ).toEqual([HOST_SHARE, HOST_SHARE])
})

test.each([
  ['a later job', { dueAt: new Date(1000) }],
  ['another tenant’s job', { tenantId: 'other' }],
  ['a last try', { maxAttempts: 1 }],
])('%s is leased, though a backlog has filled its lane’s queue', (_, difference) => {
  const node = nodeWith(tasksFor(to(0, 0), 20_000), { depth: 16 })
  node.lease()
  node.run(1020, () => ({ kind: 'success' }))
  const [bystander] = tasksFor(to(0, 0), 1, difference)
  node.ready.push(bystander)
  // A node leases until a batch takes nothing.
  for (const _ of [1, 2]) node.lease()
  node.finish(node.running.pop())
  expect([node.started.at(-1), node.ready.length > 5000]).toEqual([bystander, true])
})
