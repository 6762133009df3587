import { type ExecutionResult, GraphQLError } from 'graphql'
import { GROUP_BYTES, type Group, type RunEvents, retryBatch } from './event-batch.ts'
import { shareBatch } from './sharing.ts'

/** How many events run together at first. It doubles while their results are light, and halves while they are heavy. */
const FIRST_BATCH = 16
const MAX_BATCH = 256
const HEAVY_BATCH_BYTES = 1024 * 1024

/** Writes results to the subscriber. It returns a promise while the subscriber is behind. */
export type Sink = (results: ExecutionResult[], events?: object[]) => Promise<unknown> | undefined

interface Parts {
  /** Yields events in batches. */
  source: AsyncIterable<object[]>
  run: RunEvents
  key: string
  /** Aborting it ends the subscription at once; a GraphQLError as the reason is sent first. */
  lifetime: AbortController
  /** Waits until there is memory to send a large group, and holds that memory meanwhile. */
  withMemory(group: Group, send: () => unknown): Promise<void>
  refusal(error: unknown): ExecutionResult
}

/** Pushes its results to the transport. Each iterator in between would cost every subscriber a promise for every event. */
export class Subscription {
  constructor(private readonly parts: Parts) {}

  end(): void {
    this.parts.lifetime.abort()
  }

  /** Resolves when the subscription has ended. */
  async sendTo(sink: Sink): Promise<void> {
    const { signal } = this.parts.lifetime
    try {
      await this.#sendAll(sink, signal)
    } catch (error) {
      const cause = signal.aborted ? signal.reason : error
      if (!signal.aborted || cause instanceof GraphQLError) await sink([this.parts.refusal(cause)])
    } finally {
      this.end()
    }
  }

  async #sendAll(sink: Sink, signal: AbortSignal): Promise<void> {
    const { source, run, key, withMemory } = this.parts
    let size = FIRST_BATCH
    for await (const events of source) {
      for (let done = 0; done < events.length; ) {
        const wanted = events.slice(done, done + size)
        const { groups, count, bytes } = (await shareBatch(wanted, key, run)) ?? (await retryBatch(wanted, run, signal))
        done += count
        if (bytes > HEAVY_BATCH_BYTES || count < wanted.length) size = Math.ceil(count / 2)
        else if (count === size) size = Math.min(2 * size, MAX_BATCH)
        for (const group of groups) {
          signal.throwIfAborted()
          const { results, events } = group
          const behind =
            group.bytes > GROUP_BYTES ? withMemory(group, () => sink(results, events)) : sink(results, events)
          if (behind) await behind
        }
      }
    }
    signal.throwIfAborted()
  }
}
