export interface Queue<T> {
  readonly size: number
  /** `isBack` is for an item that was taken out and is put back, which is then no newcomer. */
  push(item: T, isBack?: boolean): void
  shift(): T | undefined
}

/** First come, first served. */
export class Line<T> implements Queue<T> {
  #items: (T | undefined)[] = []
  #head = 0

  get size(): number {
    return this.#items.length - this.#head
  }

  push(item: T): void {
    this.#items.push(item)
  }

  shift(): T | undefined {
    if (this.size === 0) return undefined
    const item = this.#items[this.#head]
    this.#items[this.#head++] = undefined
    if (this.#head > this.size + 64) {
      this.#items = this.#items.slice(this.#head)
      this.#head = 0
    }
    return item
  }
}

/** Queues that take turns, one item each. One that has just formed goes first, so it never waits for a whole round. */
export class Turns<T, Key, Inner extends Queue<T>> implements Queue<T> {
  size = 0
  readonly queues = new Map<Key, Inner>()
  readonly #newcomers: Key[] = []
  readonly #round = new Line<Key>()

  constructor(
    private readonly keyOf: (item: T) => Key,
    private readonly newQueue: () => Inner,
  ) {}

  push(item: T, isBack = false): void {
    const key = this.keyOf(item)
    let queue = this.queues.get(key)
    if (!queue) {
      queue = this.newQueue()
      this.queues.set(key, queue)
      if (isBack) this.#round.push(key)
      else this.#newcomers.push(key)
    }
    queue.push(item, isBack)
    this.size++
  }

  shift(): T | undefined {
    if (this.size === 0) return undefined
    const key = (this.#newcomers.length > 0 ? this.#newcomers.pop() : this.#round.shift()) as Key
    const queue = this.queues.get(key) as Inner
    const item = queue.shift()
    if (queue.size > 0) this.#round.push(key)
    else this.queues.delete(key)
    this.size--
    return item
  }
}
