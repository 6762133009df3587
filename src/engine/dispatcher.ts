import type { Changes } from '../domain/changes.ts'
import { beginAttempt } from '../domain/delivery.ts'
import type { OpenWork } from '../domain/model.ts'
import type { Services } from '../services.ts'
import type { Courier } from '../targets/courier.ts'
import type { Parcel, Sending } from '../targets/parcel.ts'
import { Gates, REVIEW_EVERY_MS, type Ticket } from './gates.ts'
import { Intake } from './intake.ts'
import { Recorder } from './recorder.ts'

/** Holds this node's claims, from the commit that made them until their outcomes are stored, and sends them. */
export class Dispatcher {
  /** Each with its sending, once begun. */
  readonly held = new Map<Parcel, Sending | null>()
  readonly gates: Gates<Parcel>
  readonly recorder: Recorder
  readonly #aborted = new WeakSet<Parcel>()
  #bytes = 0
  #review?: NodeJS.Timeout

  constructor(
    private readonly services: Services,
    readonly courier: Courier,
    onRoom: () => void,
  ) {
    this.gates = new Gates((ticket) => this.#send(ticket), onRoom)
    this.recorder = new Recorder(services, this.gates, (parcel) => this.#forget(parcel))
  }

  get nodeId(): string {
    return this.services.db.nodeId
  }

  intake(depth = Infinity): Intake {
    return new Intake(this.gates, this.#bytes, depth)
  }

  claim(changes: Changes, intake: Intake, work: OpenWork): void {
    beginAttempt(changes, work, this.nodeId)
    intake.add(this.courier.pack(work))
  }

  /** Call once the intake's transaction has committed. */
  launch(intake: Intake): void {
    for (const parcel of intake.parcels) {
      this.held.set(parcel, null)
      this.#bytes += parcel.bytes
      this.gates.enter(parcel)
    }
    intake.markFullGates()
    if (this.gates.waiting > 0) this.#review ??= setInterval(() => this.#reviewQueues(), REVIEW_EVERY_MS)
  }

  /** Returns the waiting parcels that `picks` chooses to the outbox, unsent. */
  giveBack(picks: (parcel: Parcel) => boolean): void {
    for (const parcel of this.gates.remove(picks)) this.recorder.add(parcel, null)
  }

  /** Drops parcels that are no longer this node's, and aborts those under way. Nothing is recorded for them. */
  abandon(parcels: Set<Parcel>): void {
    for (const parcel of this.gates.remove((waiting) => parcels.has(waiting))) this.#forget(parcel)
    for (const parcel of parcels) {
      this.#aborted.add(parcel)
      this.held.get(parcel)?.abort()
    }
  }

  #reviewQueues(): void {
    for (const parcel of this.gates.review()) this.recorder.add(parcel, null)
    if (this.gates.total.load > 0) return
    clearInterval(this.#review)
    this.#review = undefined
  }

  #send(ticket: Ticket<Parcel>): void {
    const { item: parcel } = ticket
    const { clock } = this.services.db
    const startedAt = clock.now()
    const sending = parcel.send()
    this.held.set(parcel, sending)
    void sending.outcome.then((attempt) => {
      if (this.#aborted.has(parcel)) this.#forget(parcel)
      else {
        this.held.set(parcel, null)
        this.recorder.add(parcel, { attempt, startedAt, endedAt: clock.now() })
      }
      this.gates.leave(ticket)
    })
  }

  #forget(parcel: Parcel): void {
    if (this.held.delete(parcel)) this.#bytes -= parcel.bytes
  }
}
