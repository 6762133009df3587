import { setTimeout as sleep } from 'node:timers/promises'
import type { ExecutionResult } from 'graphql'
import type { Prepared } from '../documents.ts'
import { GROUP_BYTES, type Groups } from '../subscription.ts'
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

  /** Holds a large event back until there is memory to send it. One that is too large ends the subscription. */
  paced(results: Groups, caller: string, life: AbortController, refusal: (error: unknown) => ExecutionResult): Groups {
    let taken = 0
    const giveBack = () => {
      if (taken > 0) this.memory.giveBack(caller, taken)
      taken = 0
    }
    life.signal.addEventListener('abort', giveBack)
    const pace = async (step: IteratorResult<ExecutionResult[]>, bytes: number) => {
      while (!life.signal.aborted && !this.memory.tryTake(caller, bytes)) await sleep(RETRY_MS)
      if (!life.signal.aborted) taken = bytes
      return step
    }
    const check = (step: IteratorResult<ExecutionResult[]>) => {
      if (step.done) return step
      try {
        const length = step.value.reduce((sum, result) => sum + weighResult(result), 0)
        return length <= GROUP_BYTES ? step : pace(step, 2 * length)
      } catch (error) {
        life.abort()
        return { value: [refusal(error)] }
      }
    }
    return {
      ...results,
      next() {
        // A transport asks for the next event only once it has written the last.
        giveBack()
        return results.next().then(check)
      },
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
