import { expect, test, vi } from 'vitest'
import { DAY, eventually, HOUR, until } from '../../support/api.ts'
import { createJobs, expectJob, message, plus, runNow, startCleanServer } from '../../support/jobs.ts'
import { FIRE_EVENTS, received, subscribeOverSse } from './support.ts'

test("a subscription resumes behind any event's cursor, also across a restart", async () => {
  const server = await startCleanServer()
  const start = await server.eventCursor()
  const jobs = await createJobs(server, [{}, {}, {}])
  const before = server.subscribe(FIRE_EVENTS, { after: start })
  await server.advance(HOUR)
  await received(before, 3)
  await server.restart()
  await until(() => before.ended)
  expect(before.errors).toMatchObject([{ code: 1012 }])
  await server.advance(HOUR)
  await expectJob(server, jobs[0], { runCount: 2 })

  const all = await received(server.subscribe(FIRE_EVENTS, { after: start }), 6)
  expect(all.slice(0, 3)).toEqual(before.events)
  const resumed = all.map(({ cursor }) => server.subscribe(FIRE_EVENTS, { after: cursor }))
  await runNow(server, jobs[0])
  await until(() => all.length === 7)
  for (const [index, subscription] of resumed.entries()) {
    expect(await received(subscription, 6 - index)).toEqual(all.slice(index + 1))
  }
})

test('a query with eventCursor and a subscription behind it miss nothing between them', async () => {
  const server = await startCleanServer()
  const reads = []
  const jobs = []
  for (let round = 0; round < 8; round++) {
    const [job, read] = await Promise.all([
      server.createJob(),
      server.query('{ cronJobs { nodes { id } } eventCursor }'),
    ])
    jobs.push(job.id)
    reads.push(read)
  }
  const last = await server.createJob()
  for (const { cronJobs, eventCursor } of reads) {
    const { events } = server.subscribe(
      'subscription($after: String) { cronJobChanged(after: $after) { cronJob { id } } }',
      { after: eventCursor },
    )
    await until(() => events.at(-1)?.cronJob.id === last.id)
    const seen = [...cronJobs.nodes, ...events.map(({ cronJob }) => cronJob)].map(({ id }) => id)
    expect(new Set(seen)).toEqual(new Set([...jobs, last.id]))
  }
})

test('a cursor lasts for 24 hours, and a bad or older one ends the subscription with its own code', async () => {
  const server = await startCleanServer()
  const old = await server.eventCursor()
  const job = await server.createJob({ enabled: false })
  await runNow(server, job)
  await server.advance(2 * HOUR)
  const recent = await server.eventCursor()
  const fire = await runNow(server, job)
  await server.advance(DAY - HOUR)

  async function failureOf(after) {
    const stream = await subscribeOverSse(server.url, server.token, FIRE_EVENTS, { after })
    const socket = server.subscribe(FIRE_EVENTS, { after })
    await until(() => [stream, socket].every(({ ended, events }) => ended || events.length > 0))
    return [stream, socket].map(({ errors }) => errors[0]?.extensions)
  }
  const twice = (code) => Array(2).fill({ code, field: ['after'] })
  await eventually(async () => expect(await failureOf(old)).toEqual(twice('CURSOR_EXPIRED')))
  expect(await received(server.subscribe(FIRE_EVENTS, { after: recent }), 1)).toMatchObject([{ fire: { id: fire.id } }])

  const { endCursor } = (await server.query('{ fires { pageInfo { endCursor } } }')).fires.pageInfo
  for (const after of ['', 'nonsense', endCursor, `${recent}000`])
    expect(await failureOf(after)).toEqual(twice('BAD_CURSOR'))
})

test('a subscriber that stops reading falls behind in the feed, holds up nobody, and then gets everything', {
  tags: 'long',
}, async () => {
  const server = await startCleanServer()
  const after = await server.eventCursor()
  const heavy = 'subscription($after: String) { messageCreated(after: $after) { message { id text } } }'
  let socket = null
  const slow = server.subscribe(heavy, { after }, { on: { connected: (connected) => (socket = connected) } })
  await until(() => socket)
  socket.pause()
  const quick = server.subscribe(FIRE_EVENTS, { after })
  const job = await server.createJob({ target: message('room', 'x'.repeat(50_000)), policy: { missed: 'FIRE_ALL' } })
  await server.advanceTo(plus(job.nextFireAt, 599 * HOUR))
  await received(quick, 600)
  expect(slow.events).toEqual([])

  socket.resume()
  expect(new Set((await received(slow, 600)).map(({ message }) => message.id)).size).toBe(600)
  expect(slow).toMatchObject({ events: { length: 600 }, errors: [], ended: false })
})

test('a closed subscription frees its place in the feed without waiting for an event', async () => {
  const server = await startCleanServer()
  const { hints } = server.app.services.db
  const watch = hints.watch.bind(hints)
  const watchers = new Set()
  vi.spyOn(hints, 'watch').mockImplementation((hint) => {
    const watcher = watch(hint)
    watchers.add(watcher)
    return { wait: (...args) => watcher.wait(...args), close: () => watchers.delete(watcher) && watcher.close() }
  })
  for (const open of [
    () => server.subscribe(FIRE_EVENTS),
    () => subscribeOverSse(server.url, server.token, FIRE_EVENTS),
  ]) {
    const subscription = await open()
    await until(() => watchers.size > 0)
    await subscription.close()
    await eventually(() => expect(watchers.size).toBe(0))
  }
})
