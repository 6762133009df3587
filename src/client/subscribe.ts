import type { WebSocket } from 'ws'
import { backoffMs, pause } from './backoff.ts'
import { type Connection, textOf } from './connection.ts'
import { CronfireError, fromResponseErrors, isTransient, messageOf, unreachable } from './errors.ts'
import { EventCursorDocument, type EventCursorQuery } from './generated/graphql.ts'
import { request } from './request.ts'

export interface SubscribeOptions {
  /** Ends the iteration, without an error. */
  signal?: AbortSignal
  /** Called before each attempt to connect again. */
  onRetry?(error: CronfireError): void
}

const PING_MS = 15_000
const REFUSED_TOKEN_CLOSE_CODES = [4401, 4403]
const MESSAGE_TOO_BIG = 1009
const BAD_REQUEST = 4400

/**
 * Yields a subscription's results, across lost connections. One that declares `$after` and selects `cursor`
 * goes on behind its last event, so it misses and repeats nothing.
 */
export async function* subscribe<Result extends object>(
  connection: Connection,
  document: string | object,
  variables: { after?: unknown } = {},
  { signal, onRetry }: SubscribeOptions = {},
): AsyncGenerator<Result, void> {
  const query = await textOf(document)
  const resumable = /\$after\b/.test(query) && /\bcursor\b/.test(query)
  // Asking first gives a place to resume from before any event, and reports a wrong URL or token at once.
  const start = await request<EventCursorQuery>(connection, { query: EventCursorDocument.toString() })
  let after = variables.after ?? start.eventCursor

  for (let failures = 0; !signal?.aborted; failures++) {
    try {
      const operation = { query, variables: resumable ? { ...variables, after } : variables }
      for await (const result of overOneSocket<Result>(connection, operation, signal)) {
        failures = 0
        after = Object.values(result)[0]?.cursor ?? after
        yield result
      }
    } catch (error) {
      if (!(error instanceof CronfireError && isTransient(error))) throw error
      if (!signal?.aborted) onRetry?.(error)
    }
    // No subscription of this API has an end: one that completes was closed by a stopping server.
    await pause(backoffMs(failures), signal)
  }
}

async function* overOneSocket<Result>(
  { url, authorization, timeoutSeconds, parse }: Connection,
  operation: { query: string; variables: Record<string, unknown> },
  signal?: AbortSignal,
): AsyncGenerator<Result, void> {
  const [{ createClient }, { WebSocket }] = await Promise.all([import('graphql-ws/client'), import('ws')])
  if (signal?.aborted) return
  let pongDeadline: NodeJS.Timeout | undefined
  const socket = createClient({
    url: url.href.replace(/^http/, 'ws'),
    webSocketImpl: WebSocket,
    connectionParams: { authorization },
    connectionAckWaitTimeout: timeoutSeconds * 1000,
    retryAttempts: 0,
    keepAlive: PING_MS,
    on: {
      opened: (opened) => parseMessagesWith(parse, opened as WebSocket),
      // A connection can die without closing; only an unanswered ping shows it.
      ping: (received) => {
        if (!received) pongDeadline = setTimeout(() => socket.terminate(), timeoutSeconds * 1000)
      },
      pong: () => clearTimeout(pongDeadline),
    },
  })
  const results = socket.iterate<Result>(operation)
  const end = () => results.return?.()
  signal?.addEventListener('abort', end)
  try {
    for await (const { data, errors } of results) {
      if (errors) throw errors
      if (data) yield data
    }
  } catch (failure) {
    throw explain(failure, url)
  } finally {
    signal?.removeEventListener('abort', end)
    clearTimeout(pongDeadline)
  }
}

/** graphql-ws would round long numbers, but takes a parsed message in place of its text. */
function parseMessagesWith(parse: Connection['parse'], socket: WebSocket): void {
  const handle = socket.onmessage
  socket.onmessage = (event) => {
    let { data } = event
    try {
      data = parse(String(data)) as string
    } catch {
      // graphql-ws reports text that is no JSON.
    }
    handle?.({ ...event, data })
  }
}

/** graphql-ws fails with GraphQL errors, a close event or an error event. */
function explain(failure: unknown, url: URL): CronfireError {
  if (Array.isArray(failure)) return fromResponseErrors(failure)
  const { code, reason, message } = failure as { code?: number; reason?: string; message?: string }
  if (code && REFUSED_TOKEN_CLOSE_CODES.includes(code)) {
    return new CronfireError('UNAUTHENTICATED', 'The server does not accept this token.')
  }
  if (code === MESSAGE_TOO_BIG)
    return new CronfireError('REQUEST_TOO_LARGE', reason || 'The subscription is too large.')
  if (code === BAD_REQUEST) return new CronfireError('GRAPHQL_ERROR', reason ?? 'The server refused the subscription.')
  return unreachable(url, message || reason || (code ? `the connection closed (${code})` : messageOf(failure)), failure)
}
