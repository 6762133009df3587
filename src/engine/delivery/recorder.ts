import type { Task } from '../../domain/model.ts'
import { endAttempt, returnUnsent, type Tried } from '../../domain/task/delivery.ts'
import { leaseKey } from '../../domain/task/task.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import { Loop } from '../../loop.ts'
import type { Services } from '../../services.ts'
import { type Change, change } from '../../store/change.ts'
import { lockTaskWork } from '../../store/task/work.ts'
import type { Delivery } from './deliveries.ts'

const BATCH_SIZE = 1000
/** In a burst, sending goes first: an outcome waits this long at most. A crash meanwhile repeats its delivery. */
const LINGER_MS = 5 * SECOND
/** A burst is over when no outcome has come for this long. */
const QUIET_MS = 100

interface Outcome {
  delivery: Delivery
  /** Null if it was never sent. */
  tried: Tried | null
  recordBy: number
}

/** Stores outcomes in batches: at once when idle, and until it succeeds. */
export class Recorder {
  readonly loop: Loop
  #pending: Outcome[] = []
  #recordBy = Infinity
  #lastAddedAt = 0

  constructor(
    private readonly services: Services,
    private readonly queues: { waiting: number },
    private readonly onRecorded: (delivery: Delivery) => void,
  ) {
    this.loop = new Loop('record', services.log, () => this.#step())
  }

  add(delivery: Delivery, tried: Tried | null): void {
    const now = this.services.db.clock.nowMs()
    // An outcome that lingered until the job's next occurrence would make that one look like an overlap.
    const mayLinger = tried && delivery.attempts === 1 && +(delivery.giveUpAt ?? Infinity) - now > 4 * LINGER_MS
    this.#lastAddedAt = performance.now()
    const recordBy = this.#lastAddedAt + (mayLinger ? LINGER_MS : 0)
    this.#recordBy = Math.min(this.#recordBy, recordBy)
    if (this.#pending.push({ delivery, tried, recordBy }) === 1) this.loop.wake()
  }

  /** Whether deliveries are queueing and ending in quick succession, so that other work would hold them up. */
  get inBurst(): boolean {
    return this.queues.waiting > 0 && performance.now() - this.#lastAddedAt < QUIET_MS
  }

  async #step(): Promise<number> {
    if (this.#pending.length === 0) return MINUTE
    if (this.inBurst && performance.now() < this.#recordBy) return 10
    if (this.#pending.length > BATCH_SIZE) this.#pending.sort((a, b) => a.recordBy - b.recordBy)
    const batch = this.#pending.slice(0, BATCH_SIZE)
    const recorded = await change(this.services.db, 'record', (tx) => this.#record(tx, batch))
    this.#pending = this.#pending.slice(recorded.length)
    this.#recordBy = this.#pending.reduce((soonest, { recordBy }) => Math.min(soonest, recordBy), Infinity)
    for (const delivery of recorded) this.onRecorded(delivery)
    return 0
  }

  /** Stores the first outcomes of the batch, as many as it can at once, and returns their deliveries. */
  async #record(tx: Change, batch: Outcome[]): Promise<Delivery[]> {
    const deliveries = batch.map(({ delivery }) => delivery)
    const outcomes = new Map(batch.map(({ delivery, tried }) => [leaseKey(delivery), tried]))
    // The fence: a task that was stopped, or taken over and tried again, ignores this node's outcome.
    const isOurs = (task: Task) => task.leasedTo === this.services.db.nodeId && outcomes.has(leaseKey(task))
    const { works, taken } = await lockTaskWork(tx, deliveries, isOurs)
    for (const work of works) {
      const tried = outcomes.get(leaseKey(work.task))
      if (tried) endAttempt(tx.changes, work, tried)
      else returnUnsent(tx.changes, work)
    }
    return deliveries.slice(0, taken)
  }
}
