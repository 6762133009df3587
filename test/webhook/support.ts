import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { createAddressGuard, createWebhookSender, newSigningSecret } from '../../src/webhook/index.ts'

export const secret = newSigningSecret()

/** A loopback server that records each request, then lets `reply` answer it. */
export async function startReceiver(reply = (response, _request) => response.end()) {
  const requests = []
  const sockets = []
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const { method, url, headers } = request
    requests.push({ method, url, headers, body: await text(request) })
    reply(response, request)
  })
  server.on('connection', (socket) => sockets.push(socket))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const stop = () => new Promise((done) => server.close(done).closeAllConnections())
  onTestFinished(stop)
  const { port } = server.address()
  return { url: `http://127.0.0.1:${port}`, port, requests, sockets, stop }
}

export function startSender(allow = ['127.0.0.1'], lookup = async (_host) => []) {
  const guard = createAddressGuard(allow, lookup)
  const sender = createWebhookSender(guard)
  onTestFinished(() => sender.close())
  const start = (url, changes = {}) =>
    sender.send({
      id: 'fire_1',
      url,
      method: 'POST',
      headers: [],
      body: '{"greeting":"héllo 🔥"}',
      timeoutMs: 60_000,
      secrets: [secret],
      timestampMs: Date.now(),
      ...changes,
    })
  return { guard, start, send: (url, changes = {}) => start(url, changes).outcome, close: sender.close }
}

/** The outcome of one try at a receiver that answers with `reply`. */
export async function outcomeOf(reply) {
  return startSender().send((await startReceiver(reply)).url)
}
