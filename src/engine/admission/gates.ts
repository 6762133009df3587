import type { Attempt } from '../../domain/task/attempt.ts'
import type { Applicant } from './applicant.ts'
import { Gate, type Ticket } from './gate.ts'
import { PROBE_EVERY_MS } from './throttle.ts'

/** How many deliveries may be under way at once: to one URL or action, and to one origin. */
export const LANE_LIMIT = 64
export const HOST_LIMIT = 256
/** How many may have been sent without a stored outcome. A crash repeats no more. */
export const MAX_AT_RISK = 2500
/** The last places are kept for hosts with at most `HOST_SHARE` under way, so that dead hosts cannot crowd them out. */
export const TOTAL_LIMIT = 2000
export const HOST_SHARE = 2
/** Sending waits while so many outcomes do, which keeps each one's wait short. */
export const MAX_UNSTORED = 750
/** So many lanes that ask to wait show a limit that is their host's. */
const LANES_OF_A_HOST_LIMIT = 8

export interface GateKeeper<T> {
  now(): number
  start(ticket: Ticket<T>): void
  /** More tasks should be fetched. */
  onRoom(): void
  /** Asks for a call of `resume` in so many milliseconds. */
  resumeIn(ms: number): void
}

/**
 * Decides when each delivery starts. It passes its lane's gate, then its host's, then the total one, so a slow
 * lane fills only its own queue and never stands in another's way.
 */
export class Gates<T> {
  readonly total = new Gate<T>('', TOTAL_LIMIT)
  readonly lanes = new Map<string, Gate<T>>()
  readonly hosts = new Map<string, Gate<T>>()
  /** The gates whose receivers have failed of late. They are kept even while empty. */
  readonly #troubled = new Set<Gate<T>>()
  /** The gates at which only the throttle keeps a ticket waiting. */
  readonly #throttled = new Set<Gate<T>>()
  /** For each host, how many of its lanes have asked to wait since the last review. */
  readonly #pausedLanes = new Map<Gate<T>, number>()
  #unstored = 0

  constructor(readonly keeper: GateKeeper<T>) {}

  get waiting(): number {
    return this.total.load - this.total.active
  }

  /** Whether `review` has nothing to look after. */
  get isAtRest(): boolean {
    return this.total.load === 0 && this.#troubled.size === 0
  }

  enter(item: T, applicant: Applicant, now = this.keeper.now()): void {
    const open = (gates: typeof this.lanes, name: string, limit: number) => {
      const gate = gates.get(name) ?? new Gate<T>(name, limit)
      if (gate.load++ === 0) gates.set(name, gate)
      return gate
    }
    const lane = open(this.lanes, applicant.lane, LANE_LIMIT)
    const host = open(this.hosts, applicant.host, HOST_LIMIT)
    this.total.load++
    this.#advance({ item, applicant, path: [lane, host, this.total], passed: 0, enteredAt: now }, now)
  }

  /** Ends a delivery that has started. With an `attempt`, its outcome counts as unstored until `noteStored`. */
  finish(ticket: Ticket<T>, attempt?: Attempt): void {
    const now = this.keeper.now()
    if (attempt) {
      this.#unstored++
      this.#learn(ticket, attempt, now)
    }
    this.#leave(ticket, now)
  }

  noteStored(count: number): void {
    this.#unstored -= count
    this.#admitWaiting(this.total, this.keeper.now())
  }

  /** Starts what only a throttle has kept waiting. */
  resume(): void {
    const gates = [...this.#throttled]
    this.#throttled.clear()
    for (const gate of gates) this.#admitWaiting(gate, this.keeper.now())
  }

  /** Takes out the waiting items that `leaves` picks. */
  remove(leaves: (item: T) => boolean): T[] {
    return this.#evict((gate) => (gate.waiting > 0 ? gate.remove(({ item }) => leaves(item)) : []))
  }

  /** Takes out the items that would wait too long. Call it every `REVIEW_EVERY_MS`. */
  review(): T[] {
    const now = this.keeper.now()
    let hasBacklog = false
    const evicted = this.#evict((gate) => {
      hasBacklog ||= gate.resumeAt !== null
      if (gate.waiting < gate.limit) gate.resumeAt = null
      return gate.review(now)
    })
    for (const gate of this.#troubled) {
      if (gate.throttle.isBlank(now) && this.#troubled.delete(gate)) this.#dropIfIdle(gate)
    }
    this.#pausedLanes.clear()
    this.resume()
    if (hasBacklog) this.keeper.onRoom()
    return evicted
  }

  /** The lanes and hosts whose backlog should not be fetched yet. */
  full(): string[] {
    const names: string[] = []
    for (const gates of [this.lanes, this.hosts]) {
      for (const { resumeAt, name } of gates.values()) if (resumeAt !== null) names.push(name)
    }
    return names
  }

  /** The lanes and hosts that are being slowed, each with its receiver's last refusal. */
  refusals(): Map<string, string> {
    const now = this.keeper.now()
    const slowed = [...this.#troubled].filter(({ throttle }) => throttle.isSlowing(now))
    return new Map(slowed.map(({ name, throttle }) => [name, throttle.error]))
  }

  /** A host counts lanes, not tries, so that one bad URL slows no other. */
  #learn({ path: [lane, host], applicant }: Ticket<T>, attempt: Attempt, now: number): void {
    if (attempt.kind === 'timeout') return
    if (attempt.kind !== 'retry') {
      lane.throttle.noteTaken(now)
      host.throttle.noteTaken(now)
      if (applicant.isByHand && attempt.kind === 'success') lane.throttle.endPause(now)
      return
    }
    this.#troubled.add(lane).add(host)
    if (attempt.retryAfterMs === undefined) {
      lane.throttle.noteFailure(attempt, now)
      if (lane.throttle.failures === 1 || host.throttle.isSlowing(now)) host.throttle.noteFailure(attempt, now)
      return
    }
    const lanes = (this.#pausedLanes.get(host) ?? 0) + (lane.throttle.waitMs(now) > PROBE_EVERY_MS / 2 ? 0 : 1)
    this.#pausedLanes.set(host, lanes)
    lane.throttle.pause(Math.max(attempt.retryAfterMs, PROBE_EVERY_MS), attempt.error, now)
    if (lanes >= LANES_OF_A_HOST_LIMIT || host.throttle.isPaced(now)) {
      host.throttle.pause(PROBE_EVERY_MS, attempt.error, now)
    }
  }

  #leave({ path, passed }: Ticket<T>, now: number): void {
    path.forEach((gate, level) => {
      gate.load--
      if (level < passed) gate.active--
      if (gate.resumeAt !== null && gate.load <= gate.resumeAt) {
        gate.resumeAt = null
        this.keeper.onRoom()
      }
    })
    const [lane, host, total] = path
    this.#dropIfIdle(lane)
    this.#dropIfIdle(host)
    this.#admitWaiting(total, now)
    this.#admitWaiting(host, now)
    this.#admitWaiting(lane, now)
  }

  #dropIfIdle(gate: Gate<T>): void {
    if (gate.load > 0 || this.#troubled.has(gate)) return
    const gates = this.lanes.get(gate.name) === gate ? this.lanes : this.hosts
    gates.delete(gate.name)
  }

  #evict(pick: (gate: Gate<T>) => Ticket<T>[]): T[] {
    const tickets = [...this.lanes.values(), ...this.hosts.values(), this.total].flatMap(pick)
    const now = this.keeper.now()
    for (const ticket of tickets) this.#leave(ticket, now)
    return tickets.map(({ item }) => item)
  }

  #isOpen(gate: Gate<T>, now: number, hasShare = false): boolean {
    if (gate === this.total) {
      return this.#unstored < MAX_UNSTORED && gate.active + this.#unstored < (hasShare ? MAX_AT_RISK : TOTAL_LIMIT)
    }
    if (gate.active >= gate.limit) return false
    const waitMs = gate.throttle.waitMs(now)
    if (waitMs === 0) return true
    this.#throttled.add(gate)
    this.keeper.resumeIn(waitMs)
    return false
  }

  #admitWaiting(gate: Gate<T>, now: number): void {
    while (gate.waiting > 0 && this.#isOpen(gate, now)) {
      const ticket = gate.dequeue() as Ticket<T>
      gate.pass(now)
      ticket.passed++
      this.#advance(ticket, now)
    }
  }

  #advance(ticket: Ticket<T>, now: number): void {
    for (let gate = ticket.path[ticket.passed]; gate; gate = ticket.path[++ticket.passed]) {
      const hasShare = gate === this.total && ticket.path[1].active <= HOST_SHARE
      if (gate.takesAsProbe(ticket.applicant, now)) gate.throttle.noteProbe(now)
      else if (!this.#isOpen(gate, now, hasShare) || (gate.waiting > 0 && !hasShare)) {
        gate.enqueue(ticket)
        this.#admitWaiting(gate, now)
        return
      }
      gate.pass(now)
    }
    this.keeper.start(ticket)
  }
}
