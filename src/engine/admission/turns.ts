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

/** Queues by key. A lone item gets none until it is asked for: in a herd, each of 10,000 tenants may have one item. */
class Queues<T, Key, Inner extends Queue<T>> {
  readonly #lone = new Map<Key, T>()
  readonly #formed = new Map<Key, Inner>()

  constructor(private readonly newQueue: () => Inner) {}

  get size(): number {
    return this.#lone.size + this.#formed.size
  }

  has(key: Key): boolean {
    return this.#lone.has(key) || this.#formed.has(key)
  }

  get(key: Key): Inner | undefined {
    const item = this.#lone.get(key)
    if (item === undefined) return this.#formed.get(key)
    const queue = this.newQueue()
    queue.push(item)
    this.#lone.delete(key)
    this.#formed.set(key, queue)
    return queue
  }

  push(key: Key, item: T, isBack: boolean): void {
    const queue = this.get(key)
    if (queue) queue.push(item, isBack)
    else this.#lone.set(key, item)
  }

  shift(key: Key): T | undefined {
    const queue = this.#formed.get(key)
    const item = queue ? queue.shift() : this.#lone.get(key)
    if (!queue) this.#lone.delete(key)
    else if (queue.size === 0) this.#formed.delete(key)
    return item
  }
}

/** Queues that take turns, one item each. One that has just formed goes first, so it never waits for a whole round. */
export class Turns<T, Key, Inner extends Queue<T>> implements Queue<T> {
  size = 0
  readonly queues: Queues<T, Key, Inner>
  readonly #newcomers: Key[] = []
  readonly #round = new Line<Key>()

  constructor(
    private readonly keyOf: (item: T) => Key,
    newQueue: () => Inner,
  ) {
    this.queues = new Queues(newQueue)
  }

  push(item: T, isBack = false): void {
    const key = this.keyOf(item)
    if (!this.queues.has(key)) (isBack ? this.#round : this.#newcomers).push(key)
    this.queues.push(key, item, isBack)
    this.size++
  }

  shift(): T | undefined {
    if (this.size === 0) return undefined
    const key = (this.#newcomers.length > 0 ? this.#newcomers.pop() : this.#round.shift()) as Key
    const item = this.queues.shift(key)
    if (this.queues.has(key)) this.#round.push(key)
    this.size--
    return item
  }
}
