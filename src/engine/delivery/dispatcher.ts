import type { Changes } from '../../domain/changes.ts'
import type { OpenWork, TaskWork, Work } from '../../domain/model.ts'
import { beginAttempt } from '../../domain/task/delivery.ts'
import type { Services } from '../../services.ts'
import { type Change, change } from '../../store/change.ts'
import type { Sending } from '../../targets/handler.ts'
import { type Applicant, applicantOf } from '../admission/applicant.ts'
import { REVIEW_EVERY_MS, type Ticket } from '../admission/gate.ts'
import { Gates } from '../admission/gates.ts'
import { LeaseBatch } from '../admission/lease-batch.ts'
import type { Deliveries, Delivery } from './deliveries.ts'
import { Recorder } from './recorder.ts'

export type Leases = LeaseBatch<Delivery>

const ignoreProgress = () => {}
const isReady = (work: Work): work is OpenWork => work.task?.state === 'READY'

/** Holds this node's leases, from the commit that made them until their outcomes are stored, and sends them. */
export class Dispatcher {
  /** Each with its sending, while that is under way. */
  readonly leased = new Map<Delivery, Sending | null>()
  readonly gates: Gates<Delivery>
  readonly recorder: Recorder
  /** Once set, no work that follows from an outcome is leased. */
  isDraining = false
  readonly #aborted = new WeakSet<Delivery>()
  #bytes = 0
  #review?: NodeJS.Timeout
  #resume?: { at: number; timer: NodeJS.Timeout }

  constructor(
    private readonly services: Services,
    readonly outgoing: Deliveries,
    onRoom: () => void,
  ) {
    this.gates = new Gates({
      now: () => services.db.clock.nowMs(),
      start: (ticket) => this.#send(ticket),
      resumeIn: (ms) => this.#resumeIn(ms),
      onRoom,
    })
    this.recorder = new Recorder(services, this)
  }

  get nodeId(): string {
    return this.services.db.nodeId
  }

  /** A change that may lease tasks to this node. They are sent once it has committed. */
  async change<T>(
    name: string,
    decide: (tx: Change, leases: Leases) => Promise<T>,
    { asOf, depth = Infinity }: { asOf?: Date; depth?: number } = {},
  ): Promise<T> {
    const withLeases = async (tx: Change) => {
      const leases = new LeaseBatch(this.gates, this.#bytes, depth)
      const result = await decide(tx, leases)
      await tx.flush()
      return { result, leases, revision: tx.revision }
    }
    const { result, leases, revision } = await change(this.services.db, name, withLeases, asOf)
    for (const [delivery] of leases.admitted) {
      delivery.revision = revision
      this.leased.set(delivery, null)
      this.#bytes += delivery.bytes
    }
    leases.enterGates()
    if (!this.gates.isAtRest) this.#review ??= setInterval(() => this.#reviewQueues(), REVIEW_EVERY_MS).unref()
    return result
  }

  lease(changes: Changes, leases: Leases, work: TaskWork, applicant: Applicant): void {
    beginAttempt(changes, work, this.nodeId)
    leases.add(this.outgoing.prepare(work), applicant)
  }

  /** Leases the work that has just been given tasks, as far as this node has room. */
  leaseQueued(changes: Changes, leases: Leases): void {
    for (const work of changes.queued) {
      if (!isReady(work)) continue
      const applicant = applicantOf(work.task)
      if (leases.admit(applicant)) this.lease(changes, leases, work, applicant)
    }
    changes.queued.clear()
  }

  /** Returns the waiting deliveries that `picks` chooses to the database, unsent. */
  giveBack(picks: (delivery: Delivery) => boolean): void {
    for (const delivery of this.gates.remove(picks)) this.recorder.add(delivery, null)
  }

  /** Drops deliveries that are no longer this node's, and aborts those under way. Nothing is recorded for them. */
  abandon(deliveries: Set<Delivery>): void {
    if (deliveries.size === 0) return
    for (const delivery of this.gates.remove((waiting) => deliveries.has(waiting))) this.forget(delivery)
    for (const delivery of deliveries) {
      this.#aborted.add(delivery)
      this.leased.get(delivery)?.abort()
    }
  }

  forget(delivery: Delivery): void {
    if (this.leased.delete(delivery)) this.#bytes -= delivery.bytes
  }

  #reviewQueues(): void {
    for (const delivery of this.gates.review()) this.recorder.add(delivery, null)
    if (!this.gates.isAtRest) return
    clearInterval(this.#review)
    this.#review = undefined
  }

  #resumeIn(ms: number): void {
    const at = performance.now() + ms
    if (this.#resume && this.#resume.at <= at + 1) return
    clearTimeout(this.#resume?.timer)
    const resume = () => {
      this.#resume = undefined
      this.gates.resume()
    }
    this.#resume = { at, timer: setTimeout(resume, ms).unref() }
  }

  #send(ticket: Ticket<Delivery>): void {
    const { item: delivery } = ticket
    const { clock } = this.services.db
    const startedAt = clock.now()
    const sending = delivery.send(ignoreProgress)
    this.leased.set(delivery, sending)
    void sending.outcome.then((attempt) => {
      if (this.#aborted.has(delivery)) {
        this.forget(delivery)
        this.gates.finish(ticket)
        return
      }
      this.leased.set(delivery, null)
      this.recorder.add(delivery, { attempt, startedAt, endedAt: clock.now() })
      this.gates.finish(ticket, attempt)
    })
  }
}
