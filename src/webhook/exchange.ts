import type { Dispatcher } from 'undici'
import type { Attempt } from '../domain/attempt.ts'
import type { Connection, Connections } from './connections.ts'
import { outcomeOfError, outcomeOfReply, outcomeOfTimeout, type Reply } from './outcome.ts'
import { MAX_OUTPUT_BYTES } from './output.ts'

const BODY_WAIT_MS = 1000

/**
 * One request and its reply, on a connection that it gives back or discards when it ends. It has undici's raw
 * callbacks, because the newer ones decode every header of every reply.
 */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #connections: Connections
  readonly #connection: Connection
  readonly #timer: NodeJS.Timeout
  #bodyTimer: NodeJS.Timeout | undefined
  /** Null once the exchange has ended. */
  #settle: ((attempt: Attempt) => void) | null
  #sent = false
  #reply: Reply | null = null
  #bytes = 0

  constructor(connections: Connections, connection: Connection, timeoutMs: number, settle: (attempt: Attempt) => void) {
    this.#connections = connections
    this.#connection = connection
    this.#settle = settle
    this.#timer = setTimeout(
      () => this.#cutShort(outcomeOfTimeout(connection.origin, timeoutMs, this.#sent)),
      timeoutMs,
    )
  }

  abort(): void {
    this.#cutShort({ kind: 'retry', error: `The request to ${this.#connection.origin} was interrupted` })
  }

  onConnect(): void {
    // undici queues a request again if it closes the socket itself. Only the engine may repeat a try.
    if (this.#sent) this.abort()
    this.#sent = true
  }

  onHeaders(status: number, headers: Buffer[]): boolean {
    if (status < 200) return true
    this.#reply = { status, headers, chunks: [] }
    // Most replies end in the same read as their status, and need no timer.
    process.nextTick(() => {
      if (this.#settle) this.#bodyTimer = setTimeout(() => this.abort(), BODY_WAIT_MS)
    })
    return true
  }

  onData(chunk: Buffer): boolean {
    if (chunk.length > 0) this.#reply?.chunks.push(chunk)
    this.#bytes += chunk.length
    if (this.#bytes > MAX_OUTPUT_BYTES) this.abort()
    return true
  }

  onComplete(): void {
    if (!this.#settle || !this.#reply) return
    this.#end(outcomeOfReply(this.#connection.origin, this.#reply, true))
    this.#connections.release(this.#connection)
  }

  onError(error: Error): void {
    this.#cutShort(outcomeOfError(this.#connection.origin, error, this.#sent))
  }

  /** A status that has arrived decides the outcome, whatever becomes of the body. */
  #cutShort(withoutStatus: Attempt): void {
    if (!this.#settle) return
    this.#end(this.#reply ? outcomeOfReply(this.#connection.origin, this.#reply, false) : withoutStatus)
    this.#connections.discard(this.#connection)
  }

  #end(attempt: Attempt): void {
    clearTimeout(this.#timer)
    clearTimeout(this.#bodyTimer)
    this.#settle?.(attempt)
    this.#settle = null
  }
}
