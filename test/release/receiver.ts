import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/**
 * The other end of every webhook, action and channel. Until `recover`, a path's first part says how it behaves:
 * /hang never answers, /busy asks for five minutes' patience, and /gone is not found.
 */
export async function startReceiver() {
  let requests = []
  let recovered = false
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request
    requests.push({ method, path, headers, id: headers['webhook-id'], body: await text(request) })
    const behaviour = recovered ? 'ok' : path.split('/')[1]
    if (behaviour === 'hang') return
    if (behaviour === 'busy') response.writeHead(503, { 'retry-after': '300' })
    else response.writeHead(behaviour === 'gone' ? 404 : 200, { 'content-type': 'application/json' })
    response.end(JSON.stringify({ from: path }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests: (prefix = '') => requests.filter(({ path }) => path.startsWith(prefix)),
    /** Forgets the requests so far, and answers 200 from now on. */
    recover() {
      requests = []
      recovered = true
    },
    close: () => server.close().closeAllConnections(),
  }
}
