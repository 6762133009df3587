import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { SECOND } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import type { Services } from '../services.ts'
import { routes } from './routes.ts'
import { WebSocketOnlyUpgrade } from './upgrade.ts'
import { serveWebSockets } from './websocket.ts'

/** Longer than a load balancer's usual minute, so that it is never this side that closes a connection in use. */
const KEEP_ALIVE_MS = 75 * SECOND

function urlOf({ address, family, port }: AddressInfo): string {
  const host = { '0.0.0.0': '127.0.0.1', '::': '[::1]' }[address] ?? (family === 'IPv6' ? `[${address}]` : address)
  return `http://${host}:${port}`
}

/** Serves HTTP, SSE and WebSockets on one port. */
export async function listen(services: Services, api: Api) {
  const { host, port, role } = services.settings
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, IncomingMessage: WebSocketOnlyUpgrade },
    routes(services, api),
  )
  const sockets = role === 'scheduler' ? undefined : serveWebSockets(server, api)
  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === 'EADDRINUSE' ? 'it is already in use' : cause.message
    throw new Error(`Cannot listen on ${host}:${port} (CRONFIRE_HOST, CRONFIRE_PORT): ${why}`)
  })

  /** Lets requests under way finish, until `deadline`. */
  async function close(deadline: AbortSignal): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve))
    sockets?.drain()
    api.drain()
    const sweep = setInterval(() => {
      server.closeIdleConnections()
      if (!deadline.aborted) return
      server.closeAllConnections()
      sockets?.terminate()
    }, 20)
    await closed
    clearInterval(sweep)
  }

  return { url: urlOf(server.address() as AddressInfo), close }
}
