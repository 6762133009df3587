import { once } from 'node:events'
import { createServer } from 'node:http'
import { connect as connectTcp } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { connect, createHeavyJobs, DENSE, hourly, MiB, PAYLOAD, repeat, times } from '../api/limits/support.ts'
import { scrape } from '../api/operations/support.ts'
import { eventually, HOUR, until } from '../support/api.ts'
import { shiftClock } from '../support/clock.ts'
import { hasPostgres } from '../support/database.ts'
import { runSql } from '../support/postgres.ts'
import { startWithSmallHeap } from '../support/small-heap.ts'

/** Sends `count` requests down one connection, and never reads. */
function postUnread(server, query, { accept = 'application/json', count = 1 } = {}) {
  const body = JSON.stringify({ query })
  const socket = connectTcp(new URL(server.url).port, '127.0.0.1').on('error', () => {})
  onTestFinished(() => void socket.destroy())
  const headers = `host: test\r\nauthorization: Bearer ${server.token}\r\naccept: ${accept}\r\ncontent-type: application/json`
  socket
    .pause()
    .write(`POST /graphql HTTP/1.1\r\n${headers}\r\ncontent-length: ${body.length}\r\n\r\n${body}`.repeat(count))
  return socket
}

const IDLE = { cronfire_subscribers: 0, cronfire_request_memory_bytes: 0 }

test('subscribers that never read leave memory flat, and miss nothing once they do', async () => {
  const server = await startWithSmallHeap()
  // Some 30 kB an event, from a small job.
  const query = `subscription { cronJobChanged { cronJob { ${repeat(10, (n) => `a${n}: ${PAYLOAD}`)} } } }`
  const stream = postUnread(server, query, { accept: 'text/event-stream' })
  const { socket, subscribe } = await connect(server)
  subscribe(1, JSON.stringify({ query }))
  socket.pause()
  await server.reaches({ cronfire_subscribers: 2 })
  const witness = server.subscribe('subscription { cronJobChanged(after: "e0") { cursor } }')
  const job = hourly({ webhook: { url: 'http://127.0.0.1:1/', payload: 'x'.repeat(3000) } })
  async function retainedAfter(events) {
    const total = witness.events.length + events
    for (let made = 0; made < events; made += 500)
      await server.mutate('createCronJobs', { jobs: times(500, () => job) })
    await until(() => witness.events.length === total)
    return server.retained()
  }

  const before = await retainedAfter(500)
  // Were they queued, these would take 60 MB.
  expect((await retainedAfter(1000)) - before).toBeLessThan(10 * MiB)

  let received = 0
  socket.on('message', () => received++).resume()
  await until(() => received === 1500)
  socket.terminate()
  stream.destroy()
  await witness.close()
  await server.reaches(IDLE)
}, 180_000)

test('operations pipelined by a client that never reads hold bounded memory, and none once it is gone', async () => {
  const server = await startWithSmallHeap()
  await createHeavyJobs(server, 4)
  const query = `{ cronJobs(first: 4) { nodes { ${PAYLOAD} } } }`
  const before = await server.retained()
  const other = await server.principal('VIEWER')

  // Each client asks for a gigabyte.
  const stream = postUnread(server, query, { count: 1000 })
  const { socket, subscribe } = await connect(server)
  socket.pause()
  for (let id = 0; id < 1000; id++) subscribe(id, JSON.stringify({ query }))
  await until(
    async () => (await scrape({ url: server.url, token: other.token }))['cronfire_refusals_total{code="RATE_LIMITED"}'],
  )
  expect(await other.query('{ viewer { role } }')).toEqual({ viewer: { role: 'VIEWER' } })
  expect((await server.retained()) - before).toBeLessThan(300 * MiB)

  socket.terminate()
  stream.destroy()
  await eventually(async () => expect(await scrape({ url: server.url, token: other.token })).toMatchObject(IDLE))
  await eventually(async () => expect((await server.retained()) - before).toBeLessThan(20 * MiB))
}, 180_000)

test('a pipelined event stream that never got its turn holds no memory once its connection is gone', async () => {
  const server = await startWithSmallHeap()
  await createHeavyJobs(server, 4)
  const query = `subscription { cronJobChanged(after: "e0") { cronJob { ${PAYLOAD} } } }`
  const stream = postUnread(server, query, { accept: 'text/event-stream', count: 3 })
  await server.reaches({ cronfire_subscribers: 3 })
  await until(async () => (await scrape(server)).cronfire_request_memory_bytes > 500_000)
  stream.destroy()
  await server.reaches(IDLE)
})

test('a thousand subscribers fit on one token, and 10,000 subscribe and unsubscribe cycles leave memory flat', async () => {
  const server = await startWithSmallHeap()
  const { socket, subscribe } = await connect(server)
  const body = JSON.stringify({ query: 'subscription { fireStatusChanged { to fire { id } } }' })
  async function retainedAfter(rounds) {
    for (let round = 0; round < rounds; round++) {
      const ids = times(1000, (n) => `${round}-${n}`)
      for (const id of ids) subscribe(id, body)
      await server.reaches({ cronfire_subscribers: 1000 })
      for (const id of ids) socket.send(JSON.stringify({ id, type: 'complete' }))
      await server.reaches(IDLE)
    }
    return server.retained()
  }
  const before = await retainedAfter(2)
  expect((await retainedAfter(10)) - before).toBeLessThan(2 * MiB)
}, 180_000)

test.runIf(hasPostgres)(
  'jobs whose payloads would fill the heap together are all told to a subscriber, fired and recorded',
  async () => {
    const server = await startWithSmallHeap()
    const receiver = createServer((request, response) => request.resume().on('end', () => response.end()))
    await once(receiver.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void receiver.close())
    const job = hourly({ webhook: { url: `http://127.0.0.1:${receiver.address().port}`, payload: DENSE } })
    // Light events first, so that many run together by the time that the heavy ones come.
    await server.mutate('createCronJobs', {
      jobs: times(300, () => hourly({ message: { conversationId: 'room', text: 'light' } })),
    })
    for (let made = 0; made < 150; made += 2) await server.mutate('createCronJobs', { jobs: [job, job] })

    const subscription = server.subscribe('subscription { cronJobChanged(after: "e0") { cronJob { id } } }')
    await until(() => subscription.events.length === 450 || subscription.ended)
    expect(subscription).toMatchObject({ ended: false, errors: [] })
    expect(new Set(subscription.events.map((event) => JSON.stringify(event))).size).toBe(450)
    await subscription.close()
    await server.reaches(IDLE)

    await shiftClock({ query: (text) => runSql(server.database.databaseUrl, text) }, HOUR)
    await server.reaches({ 'cronfire_fires_total{status="SUCCESS",reason="NONE"}': 450 })
  },
  180_000,
)
