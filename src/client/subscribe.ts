import { backoffMs, pause } from './backoff.ts'
import { type Connection, textOf } from './connection.ts'
import { CronfireError, isTransient } from './errors.ts'
import { EventCursorDocument, type EventCursorQuery } from './generated/graphql.ts'
import { request } from './request.ts'
import { overOneSocket } from './socket.ts'

export interface SubscribeOptions {
  /** Ends the iteration, without an error. */
  signal?: AbortSignal
  /** Called before each attempt to connect again. */
  onRetry?(error: CronfireError): void
}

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
  const askCursor = () => request<EventCursorQuery>(connection, { query: EventCursorDocument.toString() })
  const start = await askCursor()
  let wasRefused = false
  let after = variables.after ?? start.eventCursor

  for (let failures = 0; !signal?.aborted; failures++) {
    try {
      // A request renews the token, and throws if a fresh one is refused too.
      if (wasRefused) await askCursor()
      wasRefused = false
      const operation = { query, variables: resumable ? { ...variables, after } : variables }
      for await (const result of overOneSocket<Result>(connection, operation, signal)) {
        failures = 0
        after = Object.values(result)[0]?.cursor ?? after
        yield result
      }
      // A stopping server closes the connection, and completes nothing.
      return
    } catch (error) {
      if (!wasRefused && connection.token.canMend(error)) wasRefused = true
      else if (!(error instanceof CronfireError && isTransient(error))) throw error
      else if (!signal?.aborted) onRetry?.(error)
    }
    await pause(backoffMs(failures), signal)
  }
}
