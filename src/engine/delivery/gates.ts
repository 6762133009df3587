import type { Destination } from '../../domain/job/target.ts'

/** How many deliveries may be under way at once: to one URL or action, to one origin, and in all. */
export const LANE_LIMIT = 64
export const HOST_LIMIT = 256
export const TOTAL_LIMIT = 4096
/** So many of a host's deliveries may go beyond the total, so that dead hosts cannot crowd out a live one. */
export const HOST_SHARE = 2

export const REVIEW_EVERY_MS = 500
/** A queue keeps what it would work off in this many reviews. */
const REVIEWS_OF_BACKLOG = 60

/** A first-come, first-served limit. */
export class Gate<T> {
  /** Items that have passed and not yet left. */
  active = 0
  /** Items that have entered and not yet left, wherever they wait. */
  load = 0
  /** How many may queue here, going by the pace so far. Unbounded until it has proved slow. */
  room = Infinity
  /** Set while more tasks are ready for this gate: the load at which to fetch it. */
  resumeAt: number | null = null
  #queue: (T | undefined)[] = []
  #head = 0
  #passed = 0
  #passedBefore = 0
  #wasQueueing = false

  constructor(
    readonly name: string,
    readonly limit: number,
  ) {}

  get waiting(): number {
    return this.#queue.length - this.#head
  }

  enqueue(item: T): void {
    this.#queue.push(item)
  }

  /** The next item, if there is a place for it. */
  dequeue(): T | undefined {
    if (this.active >= this.limit || this.waiting === 0) return undefined
    const item = this.#queue[this.#head]
    this.#queue[this.#head++] = undefined
    this.#passed++
    if (this.#head > this.waiting) this.#compact()
    return item
  }

  /** Takes the items that `leaves` picks out of the queue. */
  remove(leaves: (item: T, index: number) => boolean): T[] {
    this.#compact()
    const [kept, removed]: [T[], T[]] = [[], []]
    for (const [index, item] of (this.#queue as T[]).entries()) (leaves(item, index) ? removed : kept).push(item)
    this.#queue = kept
    return removed
  }

  /** Measures the pace since the last review, and takes out what would wait too long at that pace. */
  review(): T[] {
    const queueing = this.waiting > 0
    // The better of two reviews, so that one stall of this process does not look like a dead target.
    const pace = Math.max(this.#passed, this.#passedBefore) * REVIEWS_OF_BACKLOG
    if (queueing && this.#wasQueueing) this.room = pace
    else if (this.load < this.limit) this.room = Infinity
    else this.room = Math.max(this.room, pace, this.limit)
    this.#wasQueueing = queueing
    this.#passedBefore = this.#passed
    this.#passed = 0
    return this.waiting > this.room ? this.remove((_, index) => index >= this.room) : []
  }

  #compact(): void {
    this.#queue = this.#queue.slice(this.#head)
    this.#head = 0
  }
}

export interface Ticket<T> {
  item: T
  path: [lane: Gate<Ticket<T>>, host: Gate<Ticket<T>>, total: Gate<Ticket<T>>]
  passed: number
}

/**
 * Bounds concurrency. An item passes its lane's gate, then its host's, then the total one, so a slow
 * lane fills only its own queue and never stands in another's way.
 */
export class Gates<T extends Destination> {
  readonly total = new Gate<Ticket<T>>('', TOTAL_LIMIT)
  readonly lanes = new Map<string, Gate<Ticket<T>>>()
  readonly hosts = new Map<string, Gate<Ticket<T>>>()

  constructor(
    private readonly start: (ticket: Ticket<T>) => void,
    private readonly onRoom: () => void,
  ) {}

  get waiting(): number {
    return this.total.load - this.total.active
  }

  enter(item: T): void {
    const open = (gates: typeof this.lanes, name: string, limit: number) => {
      const gate = gates.get(name) ?? new Gate(name, limit)
      if (gate.load === 0) gates.set(name, gate)
      return gate
    }
    const path: Ticket<T>['path'] = [
      open(this.lanes, item.lane, LANE_LIMIT),
      open(this.hosts, item.host, HOST_LIMIT),
      this.total,
    ]
    for (const gate of path) gate.load++
    this.#advance({ item, path, passed: 0 })
  }

  leave({ path, passed }: Ticket<T>): void {
    path.forEach((gate, level) => {
      gate.load--
      if (level < passed) gate.active--
      if (gate.resumeAt !== null && gate.load <= gate.resumeAt) {
        gate.resumeAt = null
        this.onRoom()
      }
    })
    const [lane, host, total] = path
    if (lane.load === 0) this.lanes.delete(lane.name)
    if (host.load === 0) this.hosts.delete(host.name)
    this.#admitNext(total)
    this.#admitNext(host)
    this.#admitNext(lane)
  }

  /** Takes out the waiting items that `leaves` picks. */
  remove(leaves: (item: T) => boolean): T[] {
    return this.#evict((gate) => gate.remove(({ item }) => leaves(item)))
  }

  /** Takes out the items that would wait too long. Call it every `REVIEW_EVERY_MS`. */
  review(): T[] {
    return this.#evict((gate) => gate.review())
  }

  /** The lanes and hosts for which nothing more should be fetched yet. */
  full(): string[] {
    return [...this.lanes.values(), ...this.hosts.values()]
      .filter((gate) => gate.resumeAt !== null)
      .map(({ name }) => name)
  }

  #evict(pick: (gate: Gate<Ticket<T>>) => Ticket<T>[]): T[] {
    const tickets = [...this.lanes.values(), ...this.hosts.values(), this.total].flatMap(pick)
    for (const ticket of tickets) this.leave(ticket)
    return tickets.map(({ item }) => item)
  }

  #admitNext(gate: Gate<Ticket<T>>): void {
    const ticket = gate.dequeue()
    if (ticket) this.#advance(ticket)
  }

  #advance(ticket: Ticket<T>): void {
    for (let gate = ticket.path[ticket.passed]; gate; gate = ticket.path[++ticket.passed]) {
      const hasShare = gate === this.total && ticket.path[1].active <= HOST_SHARE
      if (gate.active >= (hasShare ? 2 * gate.limit : gate.limit)) {
        gate.enqueue(ticket)
        return
      }
      gate.active++
    }
    this.start(ticket)
  }
}
