import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Gates, HOST_LIMIT, HOST_SHARE, LANE_LIMIT, TOTAL_LIMIT } from '../../src/engine/delivery/gates.ts'
import { countBy, destinations, to } from './support.ts'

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
    const [running, started, waiting] = [[], [], new Set()]
    const gates = new Gates(
      (ticket) => {
        if (!waiting.delete(ticket.item)) throw new Error('An item started that was not waiting')
        running.push(ticket)
        started.push(ticket.item)
      },
      () => {},
    )
    const takeOut = (items) => expect(items.filter((item) => !waiting.delete(item))).toEqual([])
    let serial = 0
    for (const { enter, count = 0, finish = 0, stride, removeEvery, review } of steps) {
      for (let k = 0; k < count; k++) {
        const item = { ...enter, serial: serial++ }
        waiting.add(item)
        gates.enter(item)
      }
      for (let k = 0; k < finish && running.length > 0; k++)
        gates.leave(running.splice((k * stride) % running.length, 1)[0])
      if (removeEvery) takeOut(gates.remove((item) => item.serial % removeEvery === 0))
      if (review) takeOut(gates.review())

      const items = running.map(({ item }) => item)
      const [lanes, hosts] = [countBy(items, 'lane'), countBy(items, 'host')]
      expect(Math.max(...Object.values(lanes))).toBeLessThanOrEqual(LANE_LIMIT)
      expect(Math.max(...Object.values(hosts))).toBeLessThanOrEqual(HOST_LIMIT)
      expect([...waiting].filter(({ lane, host }) => lanes[lane] !== LANE_LIMIT && hosts[host] !== HOST_LIMIT)).toEqual(
        [],
      )
      expect(gates.waiting).toBe(waiting.size)
    }

    while (running.length > 0) gates.leave(running.pop())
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
  const running = []
  const gates = new Gates(
    (ticket) => running.push(ticket),
    () => {},
  )
  for (let k = 0; k < 2 * TOTAL_LIMIT; k++) gates.enter(to(Math.floor(k / LANE_LIMIT), 0))
  const dead = running.splice(0)
  expect(dead.length).toBeLessThanOrEqual(TOTAL_LIMIT + gates.hosts.size * HOST_SHARE)

  for (let k = 0; k < 10; k++) gates.enter(to('live', 0))
  expect(running).toHaveLength(HOST_SHARE)

  for (const ticket of running.splice(0)) gates.leave(ticket)
  const handedBack = [...gates.review(), ...gates.review()].filter(({ host }) => host === to('live', 0).host)
  expect(handedBack).toHaveLength(10 - HOST_SHARE)
})

test('a queue that does not move is handed back after two reviews, and one that moves is kept', () => {
  const running = []
  const gates = new Gates(
    (ticket) => running.push(ticket),
    () => {},
  )
  for (const path of ['dead', 'quick']) for (let k = 0; k < 500; k++) gates.enter(to(0, path))
  expect(gates.review()).toEqual([])
  for (const ticket of running.filter(({ item }) => item.lane.endsWith('quick'))) gates.leave(ticket)
  expect(countBy(gates.review(), 'lane')).toEqual({ [to(0, 'dead').lane]: 500 - LANE_LIMIT })
})
