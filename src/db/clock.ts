/** The database's clock, as far as this process can tell between queries. It never runs ahead of it. */
export class Clock {
  #offset = Date.now() - performance.now()
  #synced = false

  nowMs(): number {
    return performance.now() + this.#offset
  }

  now(): Date {
    return new Date(this.nowMs())
  }

  /** Takes a reading that was asked for at `askedAt`, a `performance.now()`. */
  observe(reading: Date, askedAt: number): void {
    const atLeast = +reading - performance.now()
    const atMost = +reading + 1 - askedAt
    // A slow reply says little, so the best estimate stands until a reading rules it out.
    const stillHolds = this.#synced && this.#offset <= atMost
    this.#offset = stillHolds ? Math.max(this.#offset, atLeast) : atLeast
    this.#synced = true
  }
}
