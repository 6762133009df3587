import { createSourceEventStream, type DocumentNode, type ExecutionArgs, type ExecutionResult, execute } from 'graphql'
import type { Principal } from '../domain/model.ts'
import { Feed } from '../feed/feed.ts'
import { Metrics } from '../metrics/metrics.ts'
import type { Services } from '../services.ts'
import { Authenticator } from './authenticator.ts'
import { Context } from './context.ts'
import { Documents } from './documents.ts'
import { publicError, publicResult, unauthenticated } from './errors.ts'
import { schema } from './schema/index.ts'
import { resultsOf, sharingKey } from './subscription.ts'

/** One valid operation, from any transport. */
export interface Call {
  document: DocumentNode
  operationName?: string | null
  variables?: Record<string, unknown> | null
  authorization: string | undefined
  /** Has the transport call `listener` when the caller goes away, unless `done` has aborted by then. */
  onClose(listener: () => void, done: AbortSignal): void
}

/** Runs GraphQL operations. */
export class Api {
  readonly documents = new Documents()
  readonly authenticator: Authenticator
  readonly metrics: Metrics
  draining = false
  readonly #feed: Feed
  readonly #drainListeners = new Set<() => void>()

  constructor(readonly services: Services) {
    this.metrics = new Metrics(services.db)
    this.authenticator = new Authenticator(services)
    this.#feed = new Feed(services.db, (err) => services.log.debug({ err }, 'Could not read the feed'))
  }

  start(): void {
    for (const loop of this.authenticator.loops) loop.start()
  }

  /** Returns the function that removes the listener. */
  onDrain(listener: () => void): () => void {
    if (this.draining) listener()
    else this.#drainListeners.add(listener)
    return () => this.#drainListeners.delete(listener)
  }

  /** Ends the operations that would otherwise last. */
  drain(): void {
    this.draining = true
    for (const listener of this.#drainListeners) listener()
  }

  async stop(): Promise<void> {
    await Promise.all(this.authenticator.loops.map((loop) => loop.stop()))
  }

  /** False only for a token that is known to be bad. */
  async accepts(authorization: string | undefined): Promise<boolean> {
    return authorization === undefined || this.authenticator.authenticate(authorization).then(Boolean, () => true)
  }

  async execute(call: Call): Promise<ExecutionResult> {
    const { log } = this.services
    let life: AbortController | undefined
    try {
      const principal = await this.authenticator.authenticate(call.authorization)
      // Read before the other fields, so that subscribing behind it misses nothing that they did not show.
      const readsCursor = principal && this.documents.factsOf(call.document).readsEventCursor
      const eventCursor = readsCursor ? await this.#feed.cursor() : undefined
      const ended = () => {
        life ??= this.#lifeOf(call, principal)
        return life.signal
      }
      return publicResult(await execute(this.#argsOf(call, principal, ended, eventCursor)), log)
    } catch (error) {
      return { errors: [publicError(error, log)] }
    } finally {
      life?.abort()
    }
  }

  async subscribe(call: Call): Promise<ExecutionResult | AsyncIterableIterator<ExecutionResult>> {
    const { log } = this.services
    let life: AbortController | undefined
    try {
      const principal = await this.authenticator.authenticate(call.authorization)
      if (!principal) throw unauthenticated()
      const controller = this.#lifeOf(call, principal)
      life = controller
      if (!controller.signal.aborted) this.metrics.subscribers.inc()
      controller.signal.addEventListener('abort', () => this.metrics.subscribers.dec())
      const args = this.#argsOf(call, principal, () => controller.signal)
      const source = await createSourceEventStream(args)
      if (Symbol.asyncIterator in source) {
        return resultsOf(source as AsyncIterable<object[]>, args, sharingKey(call, principal), controller, log)
      }
      controller.abort()
      return publicResult(source, log)
    } catch (error) {
      life?.abort()
      return { errors: [publicError(error, log)] }
    }
  }

  #argsOf(call: Call, principal: Principal | undefined, ended: () => AbortSignal, eventCursor?: string): ExecutionArgs {
    const { document, operationName, variables: variableValues } = call
    const contextValue = new Context({ services: this.services, feed: this.#feed, principal, ended, eventCursor })
    return { schema, document, operationName, variableValues, contextValue }
  }

  #lifeOf(call: Call, principal: Principal | undefined): AbortController {
    const life = new AbortController()
    const end = () => life.abort()
    life.signal.addEventListener('abort', this.onDrain(end))
    call.onClose(end, life.signal)
    const revoke = () => life.abort(unauthenticated('This token has been revoked or rotated, or its role has changed.'))
    if (principal) this.authenticator.watch(principal, revoke, life.signal)
    return life
  }
}
