import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Prepared } from '../documents.ts'
import type { Group } from '../event-batch.ts'
import { count, LimitError } from './limits.ts'
import { Lease, type Memory } from './memory.ts'
import { weighResult } from './meter.ts'

const RETRY_MS = 100

/** Counts open subscriptions, and bounds what they hold. */
export class Subscribers {
  total = 0
  readonly #byCaller = new Map<string, number>()
  /** Those with the same text share one parsed document, which is paid for once. */
  readonly #documents = new WeakMap<Prepared, Lease>()

  constructor(
    private readonly memory: Memory,
    private readonly most: number,
  ) {}

  /** Takes a place until `life` aborts. */
  join(caller: string, prepared: Prepared, life: AbortSignal): void {
    life.throwIfAborted()
    if ((this.#byCaller.get(caller) ?? 0) >= this.most) {
      const message = `This token has ${count(this.most)} subscriptions open on this node (CRONFIRE_MAX_SUBSCRIPTIONS).`
      throw new LimitError('TOO_MANY_SUBSCRIPTIONS', message)
    }
    const lease = this.#leaseFor(prepared, caller)
    this.#count(caller, 1)
    life.addEventListener('abort', () => {
      lease.release()
      this.#count(caller, -1)
    })
  }

  /** Holds a large event back until there is memory to send it. Throws for one that is too large. */
  async withMemory(caller: string, life: AbortSignal, { results, bytes }: Group, send: () => unknown): Promise<void> {
    results.forEach(weighResult)
    // Once as text, and once as bytes on their way out.
    while (!this.memory.tryTake(caller, 2 * bytes)) await sleep(RETRY_MS, undefined, { signal: life })
    const sent = new AbortController()
    try {
      life.throwIfAborted()
      // A write to a connection that has gone may never end.
      await Promise.race([send(), once(life, 'abort', { signal: sent.signal })])
    } finally {
      sent.abort()
      this.memory.giveBack(caller, 2 * bytes)
    }
  }

  #leaseFor(prepared: Prepared, caller: string): Lease {
    const shared = this.#documents.get(prepared)
    if (shared?.isHeld) {
      shared.hold()
      return shared
    }
    const lease = new Lease(this.memory, caller)
    lease.take(prepared.weight)
    this.#documents.set(prepared, lease)
    return lease
  }

  #count(caller: string, change: number): void {
    const open = (this.#byCaller.get(caller) ?? 0) + change
    this.total += change
    if (open > 0) this.#byCaller.set(caller, open)
    else this.#byCaller.delete(caller)
  }
}
