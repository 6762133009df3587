import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  HOST_LIMIT,
  HOST_SHARE,
  LANE_LIMIT,
  MAX_AT_RISK,
  MAX_UNSTORED,
  TOTAL_LIMIT,
} from '../../src/engine/admission/gates.ts'
import { countBy, destinations, nodeWith, SUCCESS, tasksFor, to } from './support.ts'

const steps = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: fc.record({ enter: destinations, count: fc.integer({ min: 1, max: 150 }) }) },
    fc.record({ finish: fc.integer({ min: 1, max: 200 }), stride: fc.nat(50) }),
    fc.record({ removeEvery: fc.integer({ min: 2, max: 5 }) }),
    fc.constant({ review: true }),
  ),
  { minLength: 10, maxLength: 40 },
)

test('whatever happens, the limits hold, no place stays idle, lanes keep their order and nothing is lost', () => {
  const property = fc.property(steps, (steps) => {
    const node = nodeWith()
    const { gates, running, started } = node
    const waiting = new Set()
    const takeOut = (items) => expect(items.filter((item) => !waiting.delete(item))).toEqual([])
    let [serial, seen] = [0, 0]
    const noteStarts = () => {
      takeOut(started.slice(seen))
      seen = started.length
    }
    for (const { enter, count = 0, finish = 0, stride, removeEvery, review } of steps) {
      const tasks = tasksFor(() => ({ ...enter, serial: serial++ }), count)
      for (const task of tasks) waiting.add(task)
      node.enter(tasks)
      for (let k = 0; k < finish && running.length > 0; k++)
        node.finish(running.splice((k * stride) % running.length, 1)[0])
      if (removeEvery) takeOut(gates.remove((item) => item.serial % removeEvery === 0))
      if (review) takeOut(gates.review())
      noteStarts()

      const items = running.map(({ item }) => item)
      const [lanes, hosts] = [countBy(items, 'lane'), countBy(items, 'host')]
      expect(Math.max(...Object.values(lanes))).toBeLessThanOrEqual(LANE_LIMIT)
      expect(Math.max(...Object.values(hosts))).toBeLessThanOrEqual(HOST_LIMIT)
      expect([...waiting].filter(({ lane, host }) => lanes[lane] !== LANE_LIMIT && hosts[host] !== HOST_LIMIT)).toEqual(
        [],
      )
      expect(gates.waiting).toBe(waiting.size)
    }

    while (running.length > 0) node.finish(running.pop())
    noteStarts()
    expect([waiting.size, gates.lanes.size, gates.hosts.size, gates.total.load]).toEqual([0, 0, 0, 0])
    const lastOfLane = {}
    for (const { lane, serial } of started) {
      if (serial < lastOfLane[lane]) throw new Error(`An item overtook another in ${lane}`)
      lastOfLane[lane] = serial
    }
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})

test('dead hosts that fill the total leave a live one its share, and do not keep the rest of its queue', () => {
  const node = nodeWith()
  const { gates, running } = node
  node.enter(tasksFor((k) => to(Math.floor(k / LANE_LIMIT), 0), 2 * TOTAL_LIMIT))
  const dead = running.splice(0)
  expect(dead.length).toBeLessThanOrEqual(TOTAL_LIMIT + gates.hosts.size * HOST_SHARE)

  node.enter(tasksFor(to('live', 0), 10))
  expect(running).toHaveLength(HOST_SHARE)

  for (const ticket of running.splice(0)) node.finish(ticket)
  const handedBack = [...gates.review(), ...gates.review()].filter(({ host }) => host === to('live', 0).host)
  expect(handedBack).toHaveLength(10 - HOST_SHARE)
})

test('a queue that does not move is handed back after two reviews, all but its first, and one that moves is kept', () => {
  const node = nodeWith()
  node.enter([...tasksFor(to(0, 'dead'), 500), ...tasksFor(to(0, 'quick'), 500)])
  expect(node.gates.review()).toEqual([])
  for (const ticket of node.running.filter(({ item }) => item.lane.endsWith('quick'))) node.finish(ticket)
  expect(countBy(node.gates.review(), 'lane')).toEqual({ [to(0, 'dead').lane]: 500 - LANE_LIMIT - 1 })
})

test.each([
  ['one host', (k) => to(0, k), MAX_UNSTORED + HOST_LIMIT],
  ['a host each', (k) => to(k, 0), MAX_AT_RISK],
])('while nothing is stored, a herd to %s stops within what a crash may repeat', (_, destination, most) => {
  const node = nodeWith()
  node.enter(tasksFor(destination, 10_000))
  while (node.running.length > 0) node.gates.finish(node.running.pop(), SUCCESS)
  const sent = node.started.length
  expect(sent).toBeLessThanOrEqual(most)

  node.gates.noteStored(sent)
  while (node.running.length > 0) node.finish(node.running.pop())
  expect(node.started).toHaveLength(10_000)
})

test.each([
  ['a later job', { dueAt: new Date(2000) }],
  ['a job that fires every second', { giveUpAt: new Date(1000) }],
  ['a second try', { attempts: 1 }],
  ['another tenant’s job', { tenantId: 'other' }],
])('%s goes next, though a herd waits for its URL or its host', (_, difference) => {
  for (const destination of [to(0, 0), (k) => to(0, k)]) {
    const node = nodeWith()
    const [bystander] = tasksFor(destination, 1, difference)
    node.enter([...tasksFor(destination, 5000), bystander])
    node.finish(node.running.pop())
    expect(node.started.at(-1)).toBe(bystander)
  }
})

test('tenants take turns, however many fires and instants each has', () => {
  const node = nodeWith()
  node.enter(tasksFor(to(0, 0), LANE_LIMIT))
  node.enter(
    tasksFor((k) => ({ ...to(0, 0), index: k }), 300, { tenantId: 'a' }).map((task) => ({
      ...task,
      dueAt: new Date(task.index * 100),
    })),
  )
  node.enter([...tasksFor(to(0, 0), 30, { tenantId: 'b' }), ...tasksFor(to(0, 0), 3, { tenantId: 'c' })])
  for (let k = 0; k < 63; k++) node.finish(node.running.shift())
  expect(countBy(node.started.slice(LANE_LIMIT), 'tenantId')).toEqual({ a: 30, b: 30, c: 3 })
})
