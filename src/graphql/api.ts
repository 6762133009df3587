import { createSourceEventStream, type ExecutionArgs, type ExecutionResult, type GraphQLError } from 'graphql'
import { uniqueId } from '../domain/ids.ts'
import { Feed } from '../feed/feed.ts'
import { Metrics } from '../metrics/metrics.ts'
import type { Services } from '../services.ts'
import type { SingleSignOn } from '../sso/single-sign-on.ts'
import { Authenticator } from './authenticator.ts'
import type { Call } from './call.ts'
import { Context, type ContextOptions } from './context.ts'
import { publicError, publicResult, unauthenticated } from './errors.ts'
import { execute } from './execute.ts'
import { Admission, accountOf } from './limits/admission.ts'
import { KiB, LimitError } from './limits/limits.ts'
import { Memory, Reservation } from './limits/memory.ts'
import { Meter } from './limits/meter.ts'
import { Subscribers } from './limits/subscribers.ts'
import { settleNumbers } from './numbers.ts'
import { schema } from './schema/index.ts'
import { sharingKey } from './sharing.ts'
import { Subscription } from './subscription.ts'

/** What an operation takes however small it is, and what each point of its cost adds. */
const HEAP_BYTES_PER_CALL = 8 * KiB
const HEAP_BYTES_PER_POINT = 100
/** Each of these errors quotes the whole variable. */
const options = { maxCoercionErrors: 5 }

/** Picks the operation, readies its variables and checks its cost. */
function planOf({ prepared, operationName, variables }: Call) {
  const operation = prepared.operation(operationName)
  if (variables) settleNumbers(schema, operation, variables)
  return { operation, cost: prepared.checkCost(operation, variables ?? {}) }
}

/** Runs GraphQL operations. */
export class Api {
  readonly authenticator: Authenticator
  readonly admission: Admission
  readonly memory = new Memory()
  readonly metrics: Metrics
  draining = false
  readonly #subscribers: Subscribers
  readonly #feed: Feed
  readonly #drainListeners = new Set<() => void>()

  constructor(
    readonly services: Services,
    readonly sso?: SingleSignOn,
  ) {
    const { db, log, settings } = services
    this.authenticator = new Authenticator(services, sso && [sso])
    this.admission = new Admission(this.authenticator, settings.requestsPerSecond)
    this.#subscribers = new Subscribers(this.memory, settings.maxSubscriptions)
    this.metrics = new Metrics(db, { subscribers: () => this.#subscribers.total, requestBytes: () => this.memory.used })
    this.#feed = new Feed(db, (err) => log.debug({ err }, 'Could not read the feed'))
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

  /** What the caller is told of a failure that ends the whole request. */
  refusal(thrown: unknown): GraphQLError {
    if (thrown instanceof LimitError) this.metrics.refusals.inc({ code: String(thrown.extensions.code) })
    return publicError(thrown, this.services.log)
  }

  async execute(call: Call): Promise<ExecutionResult> {
    const { principal, prepared, reservation } = call
    let lifetime: AbortController | undefined
    reservation.hold()
    try {
      const { operation, cost } = planOf(call)
      reservation.take(HEAP_BYTES_PER_CALL + cost * HEAP_BYTES_PER_POINT)
      // Read before the other fields, so that subscribing behind it misses nothing that they did not show.
      const eventCursor = principal && prepared.readsEventCursor ? await this.#feed.cursor() : undefined
      const ended = () => {
        lifetime ??= this.#lifetimeOf(call)
        return lifetime.signal
      }
      const meter = new Meter(reservation, operation.operation === 'mutation')
      const result = await execute(this.#argsOf(call, { sql: meter.watch(this.services.db), ended, eventCursor }))
      meter.check(result)
      return publicResult(result, this.services.log)
    } catch (error) {
      return { errors: [this.refusal(error)] }
    } finally {
      lifetime?.abort()
      reservation.release()
    }
  }

  async subscribe(call: Call): Promise<ExecutionResult | Subscription> {
    const { principal, prepared, document, reservation } = call
    const { services } = this
    const refused = (error: unknown) => ({ errors: [this.refusal(error)] })
    if (!principal) return refused(unauthenticated())
    const account = accountOf(principal) ?? ''
    const lifetime = this.#lifetimeOf(call)
    try {
      planOf(call)
      reservation.take(HEAP_BYTES_PER_CALL)
      this.#subscribers.join(account, prepared, lifetime.signal)
      const ended = () => lifetime.signal
      const source = await createSourceEventStream(this.#argsOf(call, { sql: services.db, ended }))
      if (Symbol.asyncIterator in source) {
        return new Subscription({
          source: source as AsyncIterable<object[]>,
          run: (events) => this.#executeEvents(call, events, ended),
          // A long document is parsed without its text, so it cannot be told from others.
          key: document.loc ? sharingKey(call, principal) : uniqueId(),
          lifetime,
          withMemory: (group, send) => this.#subscribers.withMemory(account, lifetime.signal, group, send),
          refusal: refused,
        })
      }
      lifetime.abort()
      return publicResult(source, services.log)
    } catch (error) {
      lifetime.abort()
      return refused(error)
    }
  }

  /** The events' reads share statements, and count as those of one operation. */
  async #executeEvents(call: Call, events: object[], ended: () => AbortSignal): Promise<ExecutionResult[]> {
    const reservation = new Reservation(this.memory, accountOf(call.principal))
    const args = this.#argsOf(call, { sql: new Meter(reservation, false).watch(this.services.db), ended })
    const running = Promise.all(events.map((rootValue) => execute({ ...args, rootValue })))
    const results = await running.finally(() => reservation.release())
    return results.map((result) => publicResult(result, this.services.log))
  }

  #argsOf(call: Call, own: Pick<ContextOptions, 'sql' | 'ended' | 'eventCursor'>): ExecutionArgs {
    const { document, operationName, variables: variableValues, principal, lastEventId } = call
    const contextValue = new Context({ ...own, services: this.services, feed: this.#feed, principal, lastEventId })
    return { schema, document, operationName, variableValues, contextValue, options }
  }

  #lifetimeOf({ principal, onClose }: Call): AbortController {
    const lifetime = new AbortController()
    const end = () => lifetime.abort()
    lifetime.signal.addEventListener('abort', this.onDrain(end))
    onClose(end, lifetime.signal)
    const revoke = (why: string) => lifetime.abort(unauthenticated(why))
    if (principal) this.authenticator.watch(principal, revoke, lifetime.signal)
    return lifetime
  }
}
