import { pauseAutomatically } from '../../domain/alert/streak.ts'
import { UNSERVABLE } from '../../domain/job/lifecycle.ts'
import { isEnabled } from '../../domain/job/status.ts'
import { later, MINUTE, SECOND } from '../../domain/time.ts'
import { Loop } from '../../loop.ts'
import type { Services } from '../../services.ts'
import { change } from '../../store/change.ts'
import { type DueWindow, earliestDueAt, lockJobs, nextHerd } from '../../store/job/jobs.ts'
import type { Dispatcher } from '../delivery/dispatcher.ts'
import { serveAhead } from './serve-ahead.ts'
import { serveDue, UnservableJob } from './serve-due.ts'

const POLL_MS = 5 * SECOND
/** An idle scheduler starts on a job this early, so that at its time only the commit is left. */
const LEAD_MS = 20
/** Due jobs that it could not lock are another node's, for now. */
const CONTENDED_MS = 10

/** What came due this recently is current work. */
const CURRENT_MS = 5 * SECOND

const HERD_SIZE = 100
const HERD_HORIZON_MS = 30 * SECOND
const HERD_TRIES = 3
const herdLeadMs = (size: number) => 200 + size * 0.2

/** Turns due occurrences into fires. */
export class Scheduler {
  readonly tick: Loop
  /** Prepares big instants, such as the top of the hour, while the tick goes on with what is due before them. */
  readonly herds: Loop
  #servedUntil = new Date(0)
  #nextDueAt: Date | null = null
  #herd?: { dueAt: Date; triesLeft: number; done: Promise<unknown> }

  constructor(
    private readonly services: Services,
    private readonly dispatcher: Dispatcher,
    private readonly cluster: { schedulers: number },
  ) {
    this.tick = new Loop('tick', services.log, (stopping) => this.#tick(stopping).catch(this.#setAside))
    this.herds = new Loop('herds', services.log, (stopping) => this.#prepareHerd(stopping).catch(this.#setAside))
  }

  async #tick(stopping: AbortSignal): Promise<number> {
    const { db } = this.services
    const wasDistant = !this.#isNear()
    const dueAt = await earliestDueAt(db)
    this.#nextDueAt = dueAt
    if (wasDistant && this.#isNear()) this.herds.wake()
    if (!dueAt) return POLL_MS
    const left = () => +dueAt - db.clock.nowMs()
    if (left() > LEAD_MS + 1) return Math.min(left() - LEAD_MS, POLL_MS)
    if (this.#herd && +this.#herd.dueAt === +dueAt) await this.#herd.done
    if (left() > 0) {
      await serveAhead(db, this.dispatcher, dueAt, stopping)
      return Math.min(left(), LEAD_MS)
    }
    // What the last batch left is a backlog, and current work gets a batch of its own between two of those.
    if (dueAt <= this.#servedUntil) await this.#serve('newest', later(db.clock.now(), -CURRENT_MS))
    return (await this.#serve('oldest', new Date(0))) > 0 ? 0 : CONTENDED_MS
  }

  #serve(first: DueWindow['first'], from: Date): Promise<number> {
    return this.dispatcher.change('tick', (tx, leases) => {
      this.#servedUntil = tx.now
      return serveDue(tx, { from, until: tx.now, idleOnly: false, first }, this.dispatcher, leases)
    })
  }

  #isNear(): boolean {
    return this.#nextDueAt !== null && +this.#nextDueAt - this.services.db.clock.nowMs() < HERD_HORIZON_MS
  }

  async #prepareHerd(stopping: AbortSignal): Promise<number> {
    const { db } = this.services
    // The embedded database has one connection, which cannot be held for long.
    if (db.database.kind === 'embedded') return MINUTE
    if (!this.#isNear()) return POLL_MS
    const now = db.clock.now()
    const last = this.#herd
    const isSpent = last?.triesLeft === 0 && last.dueAt > now && +last.dueAt - +now < HERD_HORIZON_MS
    const herd = await nextHerd(db, isSpent ? last.dueAt : later(now, LEAD_MS), later(now, HERD_HORIZON_MS), HERD_SIZE)
    if (!herd) return SECOND
    const early = +herd.dueAt - db.clock.nowMs() - herdLeadMs(herd.size)
    if (early > 1) return Math.min(early, SECOND)
    const triesLeft = last && +last.dueAt === +herd.dueAt ? last.triesLeft - 1 : HERD_TRIES - 1
    const served = serveAhead(db, this.dispatcher, herd.dueAt, stopping, Math.ceil(herd.size / this.cluster.schedulers))
    this.#herd = { dueAt: herd.dueAt, triesLeft, done: served.catch(() => {}) }
    if (await served) this.#herd.triesLeft = 0
    return CONTENDED_MS
  }

  readonly #setAside = async (error: unknown): Promise<number> => {
    if (!(error instanceof UnservableJob)) throw error
    this.services.log.error({ err: error.cause, lineageId: error.lineageId }, 'Pausing a job that cannot be served')
    await change(this.services.db, 'set aside', async (tx) => {
      const [job] = await lockJobs(tx, [error.lineageId])
      if (!job || !isEnabled(job)) throw error
      pauseAutomatically(tx.changes, job, UNSERVABLE, 'because the scheduler could not work with it; see the log')
    })
    return 0
  }
}
