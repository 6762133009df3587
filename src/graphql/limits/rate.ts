import { LRUCache } from 'lru-cache'
import { SECOND } from '../../domain/time.ts'

/** A token bucket for each key. */
export class Rate {
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({ max: 10_000 })

  constructor(
    readonly perSecond: number,
    readonly burst: number,
  ) {}

  isSpent(key: string): boolean {
    return this.#buckets.has(key) && this.#refilled(key).left < 1
  }

  tryTake(key: string): boolean {
    const bucket = this.#refilled(key)
    if (bucket.left < 1) return false
    bucket.left--
    return true
  }

  #refilled(key: string) {
    const now = performance.now()
    const known = this.#buckets.get(key)
    const bucket = known ?? { left: this.burst, at: now }
    if (!known) this.#buckets.set(key, bucket)
    bucket.left = Math.min(this.burst, bucket.left + ((now - bucket.at) / SECOND) * this.perSecond)
    bucket.at = now
    return bucket
  }
}
