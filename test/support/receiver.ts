import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** A webhook receiver on loopback, closed when the test ends. `answer` may also leave a request hanging. */
export async function startReceiver(answer = (_request, response) => void response.end()) {
  const requests = []
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => null)
    if (raw === null) return
    const { method, url: path, headers } = incoming
    const request = {
      method,
      path,
      headers,
      raw,
      body: raw && headers['content-type']?.includes('json') ? JSON.parse(raw) : null,
      response,
    }
    requests.push(request)
    answer(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  return { url: `http://127.0.0.1:${server.address().port}`, requests }
}

/** A proxy on loopback that records the tunnels that it is asked for, and refuses them unless `answer` is given. */
export async function startProxy(answer = (socket) => void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')) {
  const tunnels = []
  const server = createServer().on('connect', ({ url: target, headers }, socket) => {
    tunnels.push({ target, headers, socket })
    answer(socket.on('error', () => {}).resume())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const { socket } of tunnels) socket.destroy()
  })
  return { url: `http://127.0.0.1:${server.address().port}`, tunnels }
}
