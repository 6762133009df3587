// The shop that the demo's jobs call: one server on loopback, whose every path answers in its own way.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

export interface Reply {
  status: number
  body?: object
}

export async function startServices() {
  const faults = new Map<string, Reply | 'hang'>()
  const server = createServer((request, response) => {
    const reply = faults.get(request.url ?? '') ?? { status: 200, body: { ok: true } }
    if (reply === 'hang') return
    const answer = () =>
      response.writeHead(reply.status, { 'content-type': 'application/json' }).end(JSON.stringify(reply.body))
    setTimeout(answer, Math.random() * 12)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: (path: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    /** The paths that are out of order just now. */
    faults,
    stop: () => void server.close().closeAllConnections(),
  }
}

export type Services = Awaited<ReturnType<typeof startServices>>
