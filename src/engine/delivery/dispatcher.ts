import type { Changes } from '../../domain/changes.ts'
import type { TaskWork } from '../../domain/model.ts'
import { beginAttempt } from '../../domain/task/delivery.ts'
import type { Services } from '../../services.ts'
import type { Sending } from '../../targets/handler.ts'
import type { Deliveries, Delivery } from './deliveries.ts'
import { Gates, REVIEW_EVERY_MS, type Ticket } from './gates.ts'
import { LeaseBatch } from './lease-batch.ts'
import { Recorder } from './recorder.ts'

const ignoreProgress = () => {}

/** Holds this node's leases, from the commit that made them until their outcomes are stored, and sends them. */
export class Dispatcher {
  /** Each with its sending, once begun. */
  readonly leased = new Map<Delivery, Sending | null>()
  readonly gates: Gates<Delivery>
  readonly recorder: Recorder
  readonly #aborted = new WeakSet<Delivery>()
  #bytes = 0
  #review?: NodeJS.Timeout

  constructor(
    private readonly services: Services,
    readonly outgoing: Deliveries,
    onRoom: () => void,
  ) {
    this.gates = new Gates((ticket) => this.#send(ticket), onRoom)
    this.recorder = new Recorder(services, this.gates, (delivery) => this.#forget(delivery))
  }

  get nodeId(): string {
    return this.services.db.nodeId
  }

  newBatch(depth = Infinity): LeaseBatch {
    return new LeaseBatch(this.gates, this.#bytes, depth)
  }

  lease(changes: Changes, batch: LeaseBatch, work: TaskWork): void {
    beginAttempt(changes, work, this.nodeId)
    batch.add(this.outgoing.prepare(work))
  }

  /** Call once the batch's transaction has committed. */
  launch(batch: LeaseBatch): void {
    for (const delivery of batch.deliveries) {
      this.leased.set(delivery, null)
      this.#bytes += delivery.bytes
      this.gates.enter(delivery)
    }
    batch.markFullGates()
    if (this.gates.waiting > 0) this.#review ??= setInterval(() => this.#reviewQueues(), REVIEW_EVERY_MS)
  }

  /** Returns the waiting deliveries that `picks` chooses to the database, unsent. */
  giveBack(picks: (delivery: Delivery) => boolean): void {
    for (const delivery of this.gates.remove(picks)) this.recorder.add(delivery, null)
  }

  /** Drops deliveries that are no longer this node's, and aborts those under way. Nothing is recorded for them. */
  abandon(deliveries: Set<Delivery>): void {
    for (const delivery of this.gates.remove((waiting) => deliveries.has(waiting))) this.#forget(delivery)
    for (const delivery of deliveries) {
      this.#aborted.add(delivery)
      this.leased.get(delivery)?.abort()
    }
  }

  #reviewQueues(): void {
    for (const delivery of this.gates.review()) this.recorder.add(delivery, null)
    if (this.gates.total.load > 0) return
    clearInterval(this.#review)
    this.#review = undefined
  }

  #send(ticket: Ticket<Delivery>): void {
    const { item: delivery } = ticket
    const { clock } = this.services.db
    const startedAt = clock.now()
    const sending = delivery.send(ignoreProgress)
    this.leased.set(delivery, sending)
    void sending.outcome.then((attempt) => {
      if (this.#aborted.has(delivery)) this.#forget(delivery)
      else {
        this.leased.set(delivery, null)
        this.recorder.add(delivery, { attempt, startedAt, endedAt: clock.now() })
      }
      this.gates.leave(ticket)
    })
  }

  #forget(delivery: Delivery): void {
    if (this.leased.delete(delivery)) this.#bytes -= delivery.bytes
  }
}
