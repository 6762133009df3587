import type { Dispatcher } from 'undici'
import type { Attempt } from '../../domain/task/attempt.ts'
import type { Connection, Connections } from './connections.ts'
import { codeOf, type Ending, outcomeOfError, outcomeOfReply, outcomeOfTimeout, type Reply } from './outcome.ts'
import { maxOutputBytes } from './output.ts'
import { ReplyBody } from './reply-body.ts'
import { ReplyFilter } from './reply-filter.ts'
import { ReplyHead } from './reply-head.ts'
import type { WebhookRequest } from './request.ts'

/**
 * One request and its reply, on a connection that it gives back or discards when it ends. The reply is read to its
 * end, as many receivers stop working when their client hangs up.
 */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #connections: Connections
  readonly #connection: Connection
  readonly #timer: NodeJS.Timeout
  readonly #reply: Reply
  readonly #filter: ReplyFilter
  /** Null once the exchange has ended. */
  #settle: ((attempt: Attempt) => void) | null
  #sent = false

  constructor(
    connections: Connections,
    connection: Connection,
    { timeoutMs, isStep = false }: WebhookRequest,
    settle: (attempt: Attempt) => void,
  ) {
    this.#connections = connections
    this.#connection = connection
    this.#settle = settle
    this.#reply = { head: new ReplyHead(), body: new ReplyBody(maxOutputBytes(isStep)), isStep }
    this.#filter = new ReplyFilter(this.#reply.head)
    this.#timer = setTimeout(
      () => this.#cutShort({ timeoutMs }, outcomeOfTimeout(connection.origin, timeoutMs, this.#sent)),
      timeoutMs,
    )
  }

  abort(): void {
    const error = `The request to ${this.#connection.origin} was interrupted`
    this.#cutShort({ cause: 'interrupted' }, { kind: 'retry', error })
  }

  onConnect(): void {
    // undici queues a request again if it closes the socket itself. Only the engine may repeat a try.
    if (this.#sent) this.abort()
    this.#sent = true
    this.#connection.filter = this.#filter
  }

  onHeaders(): boolean {
    return true
  }

  onData(chunk: Buffer): boolean {
    this.#reply.body.add(chunk)
    return true
  }

  onComplete(): void {
    // undici takes even a reset for the end of a reply that gives no length.
    const error = this.#connection.socket?.errored
    if (error) this.onError(error)
    if (!this.#settle) return
    this.#end(outcomeOfReply(this.#connection.origin, this.#reply, 'whole'))
    this.#connections.release(this.#connection)
  }

  onError(error: Error): void {
    this.#cutShort({ cause: codeOf(error) }, outcomeOfError(this.#connection.origin, error, this.#sent))
  }

  #cutShort(ending: Ending, withoutReply: Attempt): void {
    if (!this.#settle) return
    this.#end(this.#filter.hasBegun ? outcomeOfReply(this.#connection.origin, this.#reply, ending) : withoutReply)
    this.#connections.discard(this.#connection)
  }

  #end(attempt: Attempt): void {
    clearTimeout(this.#timer)
    this.#connection.filter = null
    this.#settle?.(attempt)
    this.#settle = null
  }
}
