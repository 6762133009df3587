import { expect, test, vi } from 'vitest'
import { createClient } from '../../../src/client/index.ts'
import { eventually, HOUR, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { startServer } from '../../support/server.ts'
import { scrape } from '../operations/support.ts'
import { ask, connect, hourly, post, TRANSPORTS, times } from './support.ts'

const VIEWER = { query: '{ viewer { role } }' }
const FIRES = JSON.stringify({ query: 'subscription { fireStatusChanged { to } }' })

/** Rates refill by this clock, so while it stands a test need not be quick. */
async function withClockStopped(work) {
  const stopped = vi.spyOn(performance, 'now').mockReturnValue(performance.now())
  await work().finally(() => stopped.mockRestore())
}

test('past its rate a token is told to wait on every transport, others are not, and the client waits', async () => {
  const server = await startServer({ requestsPerSecond: 2 })
  const { token } = await server.principal('VIEWER')
  await withClockStopped(async () => {
    for (let sent = 0; sent < 10; sent++) expect((await ask('HTTP', server, VIEWER, token)).data).toBeDefined()
    for (const transport of TRANSPORTS) {
      expect(await ask(transport, server, VIEWER, token)).toMatchObject({
        code: 'RATE_LIMITED',
        message: expect.stringContaining('CRONFIRE_REQUESTS_PER_SECOND'),
        ...(transport !== 'WebSocket' && { status: 429, retryAfter: '1' }),
      })
      expect((await ask(transport, server, VIEWER)).data).toBeDefined()
    }
  })
  const client = createClient({ url: server.url, token })
  const answers = await Promise.all(times(3, () => client.request(VIEWER.query)))
  expect(answers).toEqual(times(3, () => ({ viewer: { role: 'VIEWER' } })))
})

test('failed sign-ins are limited by address, and valid tokens from that address still work', async () => {
  const server = await startServer()
  const unseen = await Promise.all(TRANSPORTS.map(() => server.principal('VIEWER')))
  await withClockStopped(async () => {
    for (let n = 0; n < 100; n++) expect((await ask('HTTP', server, VIEWER, `guess-${n}`)).status).toBe(401)
    for (const [index, transport] of TRANSPORTS.entries()) {
      expect(await ask(transport, server, VIEWER, 'guess')).toMatchObject({
        message: expect.stringContaining('too many sign-ins'),
        ...(transport === 'WebSocket' ? { code: 1013 } : { code: 'RATE_LIMITED', status: 429, retryAfter: '1' }),
      })
      for (const { token } of [server, unseen[index]])
        expect((await ask(transport, server, VIEWER, token)).data).toBeDefined()
    }
    for (const path of ['/metrics', '/backup']) {
      expect((await fetch(server.url + path, { headers: { authorization: 'Bearer guess' } })).status).toBe(429)
    }
  })
})

test('subscriptions are limited for each token across transports, and closing one frees its place', async () => {
  const server = await startServer({ maxSubscriptions: 2 })
  const { socket, subscribe } = await connect(server)
  subscribe(1, FIRES)
  const stream = await post(server, FIRES, { accept: 'text/event-stream' })
  await until(async () => (await scrape(server)).cronfire_subscribers === 2)
  for (const transport of ['SSE', 'WebSocket']) {
    expect(await ask(transport, server, FIRES)).toMatchObject({ code: 'TOO_MANY_SUBSCRIPTIONS' })
  }
  const other = (await server.principal('VIEWER')).subscribe('subscription { schedulerChanged { nodes } }')
  await until(() => other.events.length > 0)

  await Promise.all([stream.body.cancel(), other.close()])
  await until(async () => (await scrape(server)).cronfire_subscribers === 1)
  const next = server.subscribe('subscription { schedulerChanged { nodes } }')
  await until(() => next.events.length > 0)
  await next.close()
  socket.close()
  await eventually(async () =>
    expect(await scrape(server)).toMatchObject({ cronfire_subscribers: 0, cronfire_request_memory_bytes: 0 }),
  )
})

test('a thousand jobs on a dead endpoint do not delay a healthy job', async () => {
  const server = await startServer()
  const [dead, healthy] = [await startReceiver(() => {}), await startReceiver()]
  await server.mutate('createCronJobs', {
    jobs: times(1000, () => hourly({ webhook: { url: dead.url, timeoutSeconds: 300 } })),
  })
  const { id } = await server.createJob({ target: { webhook: { url: healthy.url } } })
  await server.advance(HOUR)

  await eventually(async () => expect(await server.fires(id)).toMatchObject([{ result: { status: 'SUCCESS' } }]))
  await until(async () => (await server.query('{ scheduler { openFires } }')).scheduler.openFires === 1000)
  await until(() => dead.requests.length > 0)
  expect(dead.requests.filter(({ response }) => response.closed)).toEqual([])
})
