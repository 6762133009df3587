import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Prepared } from '../documents.ts'
import type { Group } from '../event-batch.ts'
import { count, LimitError } from './limits.ts'
import { type Memory, Reservation } from './memory.ts'
import { weighResult } from './meter.ts'

const RETRY_MS = 100

/** Counts open subscriptions, and bounds what they hold. */
export class Subscribers {
  total = 0
  readonly #byCaller = new Map<string, number>()
  /** Those with the same text share one parsed document, which is paid for once. */
  readonly #documents = new WeakMap<Prepared, Reservation>()

  constructor(
    private readonly memory: Memory,
    private readonly most: number,
  ) {}

  /** Takes a place until `lifetime` aborts. */
  join(caller: string, prepared: Prepared, lifetime: AbortSignal): void {
    lifetime.throwIfAborted()
    if ((this.#byCaller.get(caller) ?? 0) >= this.most) {
      const message = `This token has ${count(this.most)} subscriptions open on this node (CRONFIRE_MAX_SUBSCRIPTIONS).`
      throw new LimitError('TOO_MANY_SUBSCRIPTIONS', message)
    }
    const reservation = this.#reservationFor(prepared, caller)
    this.#count(caller, 1)
    lifetime.addEventListener('abort', () => {
      reservation.release()
      this.#count(caller, -1)
    })
  }

  /** Holds a large event back until there is memory to send it. Throws for one that is too large. */
  async withMemory(
    caller: string,
    lifetime: AbortSignal,
    { results, bytes }: Group,
    send: () => unknown,
  ): Promise<void> {
    results.forEach(weighResult)
    // Once as text, and once as bytes on their way out.
    while (!this.memory.tryTake(caller, 2 * bytes)) await sleep(RETRY_MS, undefined, { signal: lifetime })
    const sent = new AbortController()
    try {
      lifetime.throwIfAborted()
      // A write to a connection that has gone may never end.
      await Promise.race([send(), once(lifetime, 'abort', { signal: sent.signal })])
    } finally {
      sent.abort()
      this.memory.giveBack(caller, 2 * bytes)
    }
  }

  #reservationFor(prepared: Prepared, caller: string): Reservation {
    const shared = this.#documents.get(prepared)
    if (shared?.isHeld) {
      shared.hold()
      return shared
    }
    const reservation = new Reservation(this.memory, caller)
    reservation.take(prepared.weight)
    this.#documents.set(prepared, reservation)
    return reservation
  }

  #count(caller: string, change: number): void {
    const open = (this.#byCaller.get(caller) ?? 0) + change
    this.total += change
    if (open > 0) this.#byCaller.set(caller, open)
    else this.#byCaller.delete(caller)
  }
}
