import type { Applicant } from './applicant.ts'
import { Throttle } from './throttle.ts'
import { Line, Turns } from './turns.ts'

export const REVIEW_EVERY_MS = 500
/** A queue keeps what it would work off in this many reviews. */
const REVIEWS_OF_BACKLOG = 60
/** So many of a cohort may wait at a gate that moves, even if they can ill afford to. */
const BRIEF_WAITERS = 2

export interface Ticket<T> {
  item: T
  applicant: Applicant
  path: [lane: Gate<T>, host: Gate<T>, total: Gate<T>]
  passed: number
  enteredAt: number
}

const newQueue = <T>() =>
  new Turns(
    ({ applicant }: Ticket<T>) => applicant.tenant,
    () =>
      new Turns(
        ({ applicant }: Ticket<T>) => applicant.cohort,
        () => new Line<Ticket<T>>(),
      ),
  )

/** Whether its next occurrence would come before the next review had handed it back. */
const isNearItsEnd = ({ giveUpAt }: Applicant, now: number) => giveUpAt - now < 1.5 * REVIEW_EVERY_MS

/** A limit, in front of which tenants take turns, and so do the cohorts of each. */
export class Gate<T> {
  /** Items that have passed and not yet left. */
  active = 0
  /** Items that have entered and not yet left, wherever they wait. */
  load = 0
  /** Set while more tasks are ready for this gate: the load at which to fetch them. */
  resumeAt: number | null = null
  readonly throttle = new Throttle()
  /** How many may queue here, going by the pace so far. Unbounded until it has proved slow. */
  #room = Infinity
  #queue?: ReturnType<typeof newQueue<T>>
  /** How many of those that wait may not queue for long. */
  #impatient = 0
  #passed = 0
  #passedBefore = 0
  #wasQueueing = false

  constructor(
    readonly name: string,
    readonly limit: number,
  ) {}

  get waiting(): number {
    return this.#queue?.size ?? 0
  }

  enqueue(ticket: Ticket<T>, isBack = false): void {
    this.#queue ??= newQueue<T>()
    this.#queue.push(ticket, isBack)
    if (!ticket.applicant.mayQueue) this.#impatient++
  }

  /** The ticket whose turn it is. */
  dequeue(): Ticket<T> | undefined {
    this.#passed++
    return this.#shift()
  }

  pass(now: number): void {
    this.active++
    this.throttle.noteStart(now)
  }

  /** Whether an applicant may pass at once, whatever the throttle says and whoever waits. */
  takesAsProbe({ isByHand }: Applicant, now: number): boolean {
    return isByHand && this.active < this.limit && this.throttle.allowsProbe(now)
  }

  /** Whether an applicant fits behind all that is here and `coming` more. `depth` bounds the queue, in limits. */
  hasRoom(applicant: Applicant, coming: number, depth: number, now: number): boolean {
    const isSlowed = this.throttle.isSlowing(now)
    if (isSlowed && (!applicant.mayQueue || isNearItsEnd(applicant, now))) return false
    if (!applicant.mayQueue) return this.active + this.waiting + coming < this.limit
    const room = this.resumeAt === null ? Math.min(this.#room, this.limit * depth) : 0
    return this.load + coming < this.limit + room
  }

  /** How many more of an applicant's cohort may join a queue that has no room, so that a backlog keeps nobody out. */
  fairShare(applicant: Applicant, coming: number, depth: number, now: number): number {
    const isSlowed = this.throttle.isSlowing(now)
    if (this.waiting + coming >= Math.max(2 * this.#room, this.limit)) return 0
    if (isSlowed && isNearItsEnd(applicant, now)) return 0
    const cohorts = this.#queue?.queues.get(applicant.tenant)?.queues
    const own = cohorts?.get(applicant.cohort)?.size ?? 0
    if (applicant.mayQueue) {
      const rivals = (1 + (this.#queue?.queues.size ?? 0)) * (1 + (cohorts?.size ?? 0))
      return Math.max(Math.min(this.#room, this.limit * depth) / 2 / rivals, 1) - own
    }
    const pace = Math.max(this.#passed, this.#passedBefore)
    const isMoving = isSlowed ? this.throttle.waitMs(now) < REVIEW_EVERY_MS : pace > this.limit
    return isMoving ? BRIEF_WAITERS - own : 0
  }

  /** Takes the tickets that `leaves` picks out of the queue. It sees them in the order of their turns. */
  remove(leaves: (ticket: Ticket<T>, place: number) => boolean): Ticket<T>[] {
    const [kept, removed]: [Ticket<T>[], Ticket<T>[]] = [[], []]
    for (let ticket = this.#shift(); ticket; ticket = this.#shift()) {
      ;(leaves(ticket, kept.length) ? removed : kept).push(ticket)
    }
    for (const ticket of kept) this.enqueue(ticket, true)
    return removed
  }

  /** Measures the pace since the last review, and takes out what would wait too long at that pace. */
  review(now: number): Ticket<T>[] {
    const queueing = this.waiting > 0
    const isSlowed = this.throttle.isSlowing(now)
    // The better of two reviews, so that one stall of this process does not look like a dead target.
    const pace = Math.max(this.#passed, this.#passedBefore) * REVIEWS_OF_BACKLOG
    if (queueing && this.#wasQueueing) this.#room = Math.max(pace, isSlowed ? this.limit : 0)
    else if (this.load < this.limit && !isSlowed) this.#room = Infinity
    else this.#room = Math.max(this.#room, pace, this.limit)
    this.#wasQueueing = queueing
    this.#passedBefore = this.#passed
    this.#passed = 0
    if (!queueing || (this.waiting <= this.#room && this.#impatient === 0 && !isSlowed)) return []
    // Each cohort keeps its place in the round, however slow that is.
    const cohorts = new Set<string>()
    const isFirst = ({ tenant, cohort }: Applicant) => cohorts.size < cohorts.add(`${tenant} ${cohort}`).size
    return this.remove(({ applicant, enteredAt }, place) => {
      if (!applicant.mayQueue && now - enteredAt > REVIEW_EVERY_MS) return true
      if (isSlowed && isNearItsEnd(applicant, now)) return true
      return !(place < this.limit && isFirst(applicant)) && place >= this.#room
    })
  }

  #shift(): Ticket<T> | undefined {
    const ticket = this.#queue?.shift()
    if (ticket && !ticket.applicant.mayQueue) this.#impatient--
    return ticket
  }
}
