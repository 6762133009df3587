import { on } from 'node:events'
import { stringifyJson } from '../json.ts'
import type { Connection } from './connection.ts'
import { CronfireError, fromResponseErrors, messageOf, type ResponseError, unreachable } from './errors.ts'

const PING_MS = 15_000
const REFUSED_TOKEN_CLOSE_CODES = [4401, 4403]
const MESSAGE_TOO_BIG = 1009
const BAD_REQUEST = 4400

type Message<Result> =
  | { type: 'connection_ack' | 'ping' | 'pong' | 'complete' }
  | { type: 'next'; payload: { data?: Result; errors?: ResponseError[] } }
  | { type: 'error'; payload: ResponseError[] }

/**
 * One subscription on a WebSocket of its own, until the server completes it or `signal` aborts. It speaks
 * graphql-transport-ws itself, since the library's client rounds long numbers.
 */
export async function* overOneSocket<Result>(
  { url, token, tenant, timeoutSeconds, parse }: Connection,
  operation: { query: string; variables: object },
  signal?: AbortSignal,
): AsyncGenerator<Result, void> {
  const { WebSocket } = await import('ws')
  const authorization = await token.authorization()
  const socket = new WebSocket(url.href.replace(/^http/, 'ws'), 'graphql-transport-ws')
  const send = (message: object) => socket.send(stringifyJson(message))
  const closed = new Promise<CronfireError>((resolve) =>
    socket.once('close', (code, reason) => resolve(explainClose(code, String(reason), url))),
  )

  // A connection can die without closing; only a missing answer shows it.
  let deadline: NodeJS.Timeout | undefined
  function expectAnswer() {
    const giveUp = () => socket.emit('error', new Error(`no reply within ${timeoutSeconds} s`))
    deadline ??= setTimeout(giveUp, timeoutSeconds * 1000)
  }
  const pings = setInterval(() => {
    if (socket.readyState === socket.OPEN) send({ type: 'ping' })
    expectAnswer()
  }, PING_MS)
  function stopWatching() {
    clearInterval(pings)
    clearTimeout(deadline)
  }
  expectAnswer()
  socket.on('open', () => send({ type: 'connection_init', payload: { authorization, tenant } }))
  socket.on('message', () => {
    clearTimeout(deadline)
    deadline = undefined
  })
  // A loop that is busy with a result, or has left it, must not keep the connection after its signal.
  const leave = () => socket.terminate()
  signal?.addEventListener('abort', leave)
  socket.on('error', leave).on('close', stopWatching)

  try {
    for await (const [text] of on(socket, 'message', { signal, close: ['close'] })) {
      const message = parse(String(text)) as Message<Result>
      if (message.type === 'complete') return
      if (message.type === 'error') throw fromResponseErrors(message.payload)
      if (message.type === 'connection_ack') send({ id: '1', type: 'subscribe', payload: operation })
      if (message.type === 'ping') send({ type: 'pong' })
      if (message.type !== 'next') continue
      const { data, errors } = message.payload
      if (errors) throw fromResponseErrors(errors)
      if (data) yield data
    }
    throw await closed
  } catch (error) {
    if (signal?.aborted) return
    throw error instanceof CronfireError ? error : unreachable(url, messageOf(error), error)
  } finally {
    signal?.removeEventListener('abort', leave)
    leave()
  }
}

function explainClose(code: number, reason: string, url: URL): CronfireError {
  if (REFUSED_TOKEN_CLOSE_CODES.includes(code)) {
    return new CronfireError('UNAUTHENTICATED', 'The server does not accept this token.')
  }
  if (code === MESSAGE_TOO_BIG)
    return new CronfireError('REQUEST_TOO_LARGE', reason || 'The subscription is too large.')
  if (code === BAD_REQUEST) return new CronfireError('GRAPHQL_ERROR', reason || 'The server refused the subscription.')
  return unreachable(url, reason || `the connection closed (${code})`)
}
