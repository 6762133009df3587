import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Follower } from '../../src/feed/follower.ts'
import { TenantRouter } from '../../src/feed/tenant-router.ts'

const settled = () => new Promise(setImmediate)

/** A feed in memory with one event on each page. `answer` gives those who wait up to `most` pages. */
function feedInMemory() {
  const [events, waiting] = [[], new Map()]
  return {
    events,
    recent: () => undefined,
    wait: (position, waiter) => waiting.set(waiter, position),
    stopWaiting: (position, waiter) => waiting.get(waiter) === position && waiting.delete(waiter),
    add: (tenantId) => events.push({ tenantId, position: events.length + 1 }),
    answer(most) {
      for (const [waiter, position] of [...waiting].filter(([, position]) => position < events.length)) {
        const range = events.slice(position, position + most)
        if (waiting.delete(waiter)) waiter({ events: range, end: position + range.length })
      }
      return settled()
    },
  }
}

function subscribe(router, tenantId, after) {
  const [got, lifetime] = [[], new AbortController()]
  const follower = new Follower(router.rangesOf(tenantId), after, () => true, lifetime.signal)
  const read = async () => {
    for await (const batch of follower) got.push(...batch)
  }
  read().catch(() => {})
  return { tenantId, after, got, lifetime }
}

test('however subscribers come, go and resume, each gets its tenant’s events once and in order', async () => {
  const step = fc.record({
    act: fc.constantFrom('add', 'add', 'answer', 'join', 'leave'),
    tenantId: fc.constantFrom('a', 'b', 'c'),
    n: fc.nat(4),
  })
  const property = fc.asyncProperty(fc.array(step, { maxLength: 50, size: 'max' }), async (steps) => {
    const [feed, subscribers] = [feedInMemory(), []]
    const router = new TenantRouter(feed)
    for (const { act, tenantId, n } of steps) {
      if (act === 'add') feed.add(n === 0 ? null : tenantId)
      if (act === 'answer') await feed.answer(n + 1)
      if (act === 'join') subscribers.push(subscribe(router, tenantId, Math.max(0, feed.events.length - n * n)))
      if (act === 'leave') subscribers.splice(n, 1)[0]?.lifetime.abort()
    }
    for (let round = 0; round < 3; round++) await feed.answer(100)
    for (const { tenantId, after, got } of subscribers) {
      expect(got).toEqual(feed.events.slice(after).filter((event) => event.tenantId === tenantId))
    }
  })
  await fc.assert(property, { seed: 14, numRuns: 300 })
})

test('an event wakes no subscriber of another tenant', async () => {
  const feed = feedInMemory()
  const [router, woken] = [new TenantRouter(feed), []]
  for (let tenant = 0; tenant < 1000; tenant++) router.rangesOf(`t${tenant}`).wait(0, () => woken.push(tenant))
  for (const tenantId of ['t7', null, 'other', 't8']) {
    feed.add(tenantId)
    await feed.answer(1)
  }
  expect(woken).toEqual([7, 8])
})
