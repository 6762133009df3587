import { createHash } from 'node:crypto'
import { EventEmitter } from 'node:events'
import type { Hint } from '../domain/events.ts'

/** Channels belong to the database, so each schema has its own. The hash makes any name short and plain. */
export const hintChannelOf = (schema: string): string =>
  `cronfire_${createHash('sha256').update(schema).digest('hex').slice(0, 16)}`

/** This node's listeners for hints, whether they come from its own commits or from other nodes. */
export class Hints {
  readonly #emitter = new EventEmitter().setMaxListeners(0)

  /** Returns the function that removes the listener. */
  on(hint: Hint, listener: () => void): () => void {
    this.#emitter.on(hint, listener)
    return () => this.#emitter.off(hint, listener)
  }

  emit(hints: Iterable<string>): void {
    for (const hint of hints) {
      for (const name of hint === 'everything' ? this.#emitter.eventNames() : [hint]) this.#emitter.emit(name)
    }
  }

  /** Starts to listen now. The returned wait ends at once if the hint has come since, and else after `ms` at most. */
  watch(hint: Hint): { wait(ms: number, signal?: AbortSignal): Promise<void>; close(): void } {
    let heard = false
    let end: (() => void) | undefined
    const close = this.on(hint, () => {
      heard = true
      end?.()
    })
    const wait = (ms: number, signal?: AbortSignal) =>
      new Promise<void>((resolve) => {
        const finish = () => {
          heard = false
          end = undefined
          clearTimeout(timer)
          signal?.removeEventListener('abort', finish)
          resolve()
        }
        const timer = setTimeout(finish, ms)
        end = finish
        signal?.addEventListener('abort', finish)
        if (heard || signal?.aborted) finish()
      })
    return { wait, close }
  }
}
