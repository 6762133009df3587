import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import type { WebhookRequest } from '../audit/evidence.ts'

/** Long enough for many faults to strike while a request is open. */
const SLOW_REPLY_MS = 300

function keepWriting(response: ServerResponse, chunk: string, everyMs: number): void {
  response.writeHead(200).flushHeaders()
  const timer = setInterval(() => response.writableNeedDrain || response.write(chunk), everyMs)
  response.once('close', () => clearInterval(timer))
}

/** Each returns whether it said that it took the webhook. */
const misbehaviours = {
  hang: () => false,
  drip(response: ServerResponse) {
    keepWriting(response, '.', 200)
    return false
  },
  reset(response: ServerResponse) {
    response.socket?.resetAndDestroy()
    return false
  },
  endless(response: ServerResponse) {
    keepWriting(response, 'x'.repeat(65_536), 1)
    return false
  },
}

export type Misbehaviour = keyof typeof misbehaviours

/** Logs every webhook. /flaky fails the first try of each, /refuse fails all, /slow takes its time, and /accept answers 202. */
export async function startReceiver() {
  const seen = new Set<string>()
  const state = { requests: [] as WebhookRequest[], misbehaviour: null as Misbehaviour | null }

  function answer(path: string, id: string, response: ServerResponse): boolean {
    if (state.misbehaviour) return misbehaviours[state.misbehaviour](response)
    if (path === '/accept') response.statusCode = 202
    if (path === '/refuse') response.statusCode = 400
    if (path === '/flaky' && !seen.has(id)) response.statusCode = 503
    const isSlow = path === '/slow' || path === '/accept'
    setTimeout(() => response.end(path === '/flaky' ? id : undefined), isSlow ? SLOW_REPLY_MS : 0)
    return response.statusCode < 300
  }

  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => null)
    if (body === null) return
    const id = String(request.headers['webhook-id'])
    state.requests.push({ id, body, accepted: answer(request.url ?? '', id, response) })
    seen.add(id)
  })
  // Closing an idle connection could fail a request that then appears in no log.
  server.keepAliveTimeout = 0
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return Object.assign(state, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close()
      server.closeAllConnections()
    },
  })
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>
