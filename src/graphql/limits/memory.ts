import { getHeapStatistics } from 'node:v8'
import { MiB, rateLimited } from './limits.ts'

/** The rest of the heap is for the scheduler, and for the garbage that requests leave. */
const SHARE_OF_HEAP = 0.4
/** A caller that holds less than this is served even when others have used everything up. */
const ALWAYS_GRANTED_BYTES = 2 * MiB

/** The heap that requests under way are estimated to hold. Each may be within its limits, and their sum still too much. */
export class Memory {
  used = 0
  readonly #byCaller = new Map<string, number>()

  constructor(private readonly capacity = getHeapStatistics().heap_size_limit * SHARE_OF_HEAP) {}

  tryTake(caller: string, bytes: number): boolean {
    const held = (this.#byCaller.get(caller) ?? 0) + bytes
    if (this.used + bytes > this.capacity && held > ALWAYS_GRANTED_BYTES) return false
    this.used += bytes
    this.#byCaller.set(caller, held)
    return true
  }

  giveBack(caller: string, bytes: number): void {
    const held = (this.#byCaller.get(caller) ?? 0) - bytes
    this.used -= bytes
    if (held > 0) this.#byCaller.set(caller, held)
    else this.#byCaller.delete(caller)
  }
}

/** One request's part of the memory. It is given back once the transport and the execution have both let go. */
export class Reservation {
  #bytes = 0
  #holders = 1

  constructor(
    private readonly memory: Memory,
    private readonly caller = 'anonymous',
  ) {}

  get isHeld(): boolean {
    return this.#holders > 0
  }

  take(bytes: number): void {
    if (!this.isHeld) return
    if (!this.memory.tryTake(this.caller, bytes)) throw rateLimited('Too many large requests are under way.')
    this.#bytes += bytes
  }

  hold(): void {
    this.#holders++
  }

  release(): void {
    if (--this.#holders > 0) return
    this.memory.giveBack(this.caller, this.#bytes)
    this.#bytes = 0
  }
}
