import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { onTestFinished, vi } from 'vitest'
import { createAddressGuard } from '../../src/targets/webhook/guard.ts'
import { createWebhookSender } from '../../src/targets/webhook/sender.ts'
import { newSigningSecret } from '../../src/targets/webhook/signature.ts'
import { freePort } from '../support/daemon.ts'
import { scratchDirectory } from '../support/database.ts'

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

/** Someone else's server on a free loopback port, in a directory that holds the `files` that `setUp` gives. */
export async function startProgram(program, setUp) {
  const [port, directory] = [await freePort(), scratchDirectory()]
  const { files, args } = setUp(port, directory)
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content)
  const child = spawn(program, args, { cwd: directory, env: { PATH: process.env.PATH }, stdio: 'ignore' })
  const exited = once(child, 'exit')
  onTestFinished(async () => {
    child.kill()
    await exited
  })
  await vi.waitFor(() => once(connect(port, '127.0.0.1').end().resume(), 'connect'), 30_000)
  return { url: `http://127.0.0.1:${port}`, port, directory }
}

export const startSender = (allow = ['127.0.0.1'], lookup = async (_host) => [], proxies = {}) =>
  startSenderWith(createAddressGuard(allow, lookup), proxies)

export function startSenderWith(guard, proxies) {
  const sender = createWebhookSender(guard, { noProxy: [], ...proxies })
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
