import type { AnyEvent, EventRange, Ranges, Waiter } from './reader.ts'

const EVENTS_PER_BATCH = 250

/**
 * One subscriber's way through the feed. It pulls at its own pace and holds one range at most, so a slow one costs
 * bounded memory and misses nothing. It is no generator, so that events which it does not want cost it no promise.
 */
export class Follower<Event extends AnyEvent> implements AsyncIterableIterator<Event[]> {
  #events: Event[] = []
  #asker?: { resolve(step: { value: Event[] }): void; reject(error: unknown): void }

  constructor(
    private readonly reader: Ranges,
    private position: number,
    private readonly isWanted: (event: AnyEvent) => event is Event,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      reader.stopWaiting(this.position, this.#onRead)
      this.#asker?.reject(signal.reason)
    })
  }

  [Symbol.asyncIterator]() {
    return this
  }

  next(): Promise<IteratorResult<Event[]>> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted()
      this.#asker = { resolve, reject }
      this.#answer()
    })
  }

  #answer(): void {
    while (this.#events.length === 0) {
      const range = this.reader.recent(this.position)
      if (!range) break
      this.#take(range)
    }
    if (this.#events.length === 0) this.reader.wait(this.position, this.#onRead)
    else this.#asker?.resolve({ value: this.#events.splice(0, EVENTS_PER_BATCH) })
  }

  #take({ events, end }: EventRange): void {
    this.#events = events.filter(this.isWanted)
    this.position = end
  }

  readonly #onRead: Waiter = (outcome) => {
    if (outcome instanceof Error) return this.#asker?.reject(outcome)
    this.#take(outcome)
    this.#answer()
  }
}
