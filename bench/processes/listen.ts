import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'

export async function listen(listener: RequestListener) {
  const server = createServer({ keepAliveTimeout: 60_000 }, listener).listen({
    host: '127.0.0.1',
    port: 0,
    backlog: 4096,
  })
  await once(server, 'listening')
  return { server, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
}
