import type { Transaction } from '../../db/db.ts'
import { Changes } from '../../domain/changes.ts'
import type { Entry, PushEntry } from '../../domain/model.ts'
import { endAttempt, releaseEntry, retryTime, returnUnsent, type Tried } from '../../domain/task/delivery.ts'
import { claimKey } from '../../domain/task/task.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import { Loop } from '../../loop.ts'
import type { Services } from '../../services.ts'
import { notePushTried } from '../../store/alert/pushes.ts'
import { apply } from '../../store/apply.ts'
import { limitBySize } from '../../store/task/batch-size.ts'
import { lockOpenWork } from '../../store/task/work.ts'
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

async function settlePush(tx: Transaction, changes: Changes, entry: PushEntry, tried: Tried | null): Promise<void> {
  if (!tried) entry.attempts--
  const retryAt = tried ? retryTime(entry, tried.attempt, tried.endedAt) : changes.now
  if (retryAt) releaseEntry(changes, entry, retryAt)
  else {
    changes.outbox.remove(entry)
    changes.hints.add('notifications')
  }
  if (tried) {
    await notePushTried(
      tx,
      entry.push.channelId,
      tried.endedAt,
      tried.attempt.kind === 'success' ? null : tried.attempt.error,
    )
  }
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
    const recorded = await this.services.db.transaction((tx) => this.#record(tx, batch))
    this.#pending = this.#pending.slice(recorded.length)
    this.#recordBy = this.#pending.reduce((soonest, { recordBy }) => Math.min(soonest, recordBy), Infinity)
    for (const delivery of recorded) this.onRecorded(delivery)
    return 0
  }

  /** Stores the first outcomes of the batch, as many as it can at once, and returns their deliveries. */
  async #record(tx: Transaction, batch: Outcome[]): Promise<Delivery[]> {
    const deliveries = await limitBySize(
      tx,
      batch.map(({ delivery }) => delivery),
    )
    const outcomes = new Map(batch.map(({ delivery, tried }) => [claimKey(delivery), tried]))
    // The fence: an entry that was stopped, or taken over and tried again, ignores this node's outcome.
    const isOurs = (entry: Entry) => entry.ownerId === this.services.db.nodeId && outcomes.has(claimKey(entry))
    const { works, pushes } = await lockOpenWork(tx, deliveries, isOurs)
    const changes = new Changes(tx.now)
    for (const work of works) {
      const tried = outcomes.get(claimKey(work.entry))
      if (tried) endAttempt(changes, work, tried)
      else returnUnsent(changes, work)
    }
    for (const entry of pushes) await settlePush(tx, changes, entry, outcomes.get(claimKey(entry)) ?? null)
    await apply(tx, changes)
    return deliveries
  }
}
