import { once } from 'node:events'
import { getIntrospectionQuery } from 'graphql'
import { onTestFinished } from 'vitest'
import WebSocket from 'ws'

export const TRANSPORTS = ['HTTP', 'SSE', 'WebSocket']
export const MiB = 1024 * 1024
export const INTROSPECTION = getIntrospectionQuery({
  specifiedByUrl: true,
  directiveIsRepeatable: true,
  schemaDescription: true,
  inputValueDeprecation: true,
  oneOf: true,
})

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
export const repeat = (count, make) => times(count, make).join(' ')

export function post(
  server,
  body,
  { token = server.token, accept = 'application/graphql-response+json', ...more } = {},
) {
  const headers = { 'content-type': 'application/json', accept, ...(token && { authorization: `Bearer ${token}` }) }
  return fetch(`${server.url}/graphql`, { method: 'POST', headers, body, ...more })
}

/** A bare graphql-transport-ws connection, once it is acknowledged or closed. */
export async function connect(server, token = server.token, options = {}) {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', {
    maxPayload: 0,
    ...options,
  })
  onTestFinished(() => socket.terminate())
  socket.on('error', () => {})
  const closed = new Promise((resolve) =>
    socket.once('close', (code, reason) => resolve({ code, reason: String(reason) })),
  )
  const next = () =>
    Promise.race([closed, new Promise((resolve) => socket.once('message', (data) => resolve(JSON.parse(data))))])
  await once(socket, 'open')
  socket.send(JSON.stringify({ type: 'connection_init', payload: token ? { authorization: `Bearer ${token}` } : {} }))
  const greeting = await next()
  const subscribe = (id, body) => socket.send(`{"id":"${id}","type":"subscribe","payload":${body}}`)
  return { socket, greeting, next, subscribe }
}

/**
 * The first answer to an operation (or its JSON text), as `{ data, code, message }`. Over HTTP and SSE it also has
 * `status` and `retryAfter`; when a WebSocket closes instead, `code` and `message` are those of the close.
 */
export async function ask(transport, server, operation, token = server.token) {
  const body = typeof operation === 'string' ? operation : JSON.stringify(operation)
  const answerOf = ({ data, errors: [error] = [] }) => ({ data, code: error?.extensions.code, message: error?.message })
  if (transport === 'WebSocket') {
    const { socket, greeting, next, subscribe } = await connect(server, token)
    if (!greeting.code) subscribe(1, body)
    const { type, payload, code, reason } = greeting.code ? greeting : await next()
    socket.terminate()
    return code ? { code, message: reason } : answerOf(type === 'error' ? { errors: payload } : payload)
  }
  const response = await post(server, body, { token, ...(transport === 'SSE' && { accept: 'text/event-stream' }) })
  const text = await response.text()
  const result = JSON.parse(transport === 'SSE' ? text.split('data: ', 2)[1].split('\n', 1)[0] : text)
  return { ...answerOf(result), status: response.status, retryAfter: response.headers.get('retry-after') }
}

export const hourly = (target, more = {}) => ({
  name: 'job',
  schedule: { interval: { everySeconds: 3600 } },
  target,
  ...more,
})

/** Jobs whose payloads are as large as payloads may be. */
export async function createHeavyJobs(server, count) {
  const job = hourly({ webhook: { url: 'http://127.0.0.1:1/', payload: 'x'.repeat(256_000) } })
  for (let left = count; left > 0; left -= 25) {
    await server.mutate('createCronJobs', { jobs: times(Math.min(left, 25), () => job) })
  }
}

export const PAYLOAD = 'target { ... on WebhookTarget { payload } }'

/** A payload within the limit that takes twenty times its text once parsed. */
export const DENSE = times(85_000, () => ({}))
