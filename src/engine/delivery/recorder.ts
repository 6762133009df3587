import type { Task } from '../../domain/model.ts'
import { endAttempt, returnUnsent, type Tried } from '../../domain/task/delivery.ts'
import { MINUTE } from '../../domain/time.ts'
import { Loop } from '../../loop.ts'
import type { Services } from '../../services.ts'
import type { Change } from '../../store/change.ts'
import { isSuspended } from '../../store/cluster/cluster.ts'
import { relockTaskWork } from '../../store/task/relock.ts'
import { MAX_UNSTORED } from '../admission/gates.ts'
import type { Delivery } from './deliveries.ts'
import type { Dispatcher, Leases } from './dispatcher.ts'

/** While more deliveries wait to start, outcomes gather for this long, or until they are so many. */
const GATHER_MS = 25
const GATHER_COUNT = MAX_UNSTORED / 3
/** Few enough that an outcome never waits long behind them. Every batch takes its share, or a herd would starve them. */
const UNSENT_PER_BATCH = 250

/** Stores outcomes in batches, at once and until it succeeds. What was never sent goes back with them. */
export class Recorder {
  readonly loop: Loop
  readonly #outcomes = new Map<Delivery, Tried>()
  readonly #unsent = new Set<Delivery>()
  #takenAt = 0

  constructor(
    services: Services,
    private readonly dispatcher: Dispatcher,
  ) {
    this.loop = new Loop('record', services.log, () => this.#step())
  }

  /** How many deliveries have ended without a stored outcome. */
  get unstored(): number {
    return this.#outcomes.size
  }

  /** `tried` is null for a delivery that was never sent. */
  add(delivery: Delivery, tried: Tried | null): void {
    const { size } = tried ? this.#outcomes.set(delivery, tried) : this.#unsent.add(delivery)
    if (size === 1 || size === GATHER_COUNT) this.loop.wake()
  }

  async #step(): Promise<number> {
    const { dispatcher } = this
    if (this.#outcomes.size + this.#unsent.size === 0) return MINUTE
    const gatherMs = this.#takenAt + GATHER_MS - performance.now()
    if (gatherMs > 1 && dispatcher.gates.waiting > 0 && this.#outcomes.size < GATHER_COUNT) return gatherMs
    this.#takenAt = performance.now()
    const batch = [...this.#outcomes.keys()]
    const most = batch.length + UNSENT_PER_BATCH
    for (const delivery of this.#unsent) if (batch.push(delivery) === most) break

    const recorded = await dispatcher.change('record', (tx, leases) => this.#record(tx, leases, batch))
    const before = this.#outcomes.size
    for (const delivery of recorded) {
      if (!this.#outcomes.delete(delivery)) this.#unsent.delete(delivery)
      dispatcher.forget(delivery)
    }
    dispatcher.gates.noteStored(before - this.#outcomes.size)
    return 0
  }

  /** Stores as many of the batch as it can at once, and returns those. A workflow's next steps are leased with them. */
  async #record(tx: Change, leases: Leases, batch: Delivery[]): Promise<Delivery[]> {
    const { dispatcher } = this
    // The fence: a task that was stopped, or taken over and tried again, ignores this node's outcome.
    const isOurs = (task: Task, delivery: Delivery) =>
      task.leasedTo === dispatcher.nodeId && task.attempts === delivery.attempts
    const { works, taken } = await relockTaskWork(tx, batch, isOurs)
    for (const [delivery, work] of works) {
      const tried = this.#outcomes.get(delivery)
      if (tried) endAttempt(tx.changes, work, tried)
      else returnUnsent(tx.changes, work)
    }
    if (tx.changes.queued.size > 0 && !(await isSuspended(tx)) && !dispatcher.isDraining) {
      dispatcher.leaseQueued(tx.changes, leases)
    }
    return taken
  }
}
