import { setTimeout as sleep } from 'node:timers/promises'
import type { Hint } from '../domain/events.ts'
import { HOUR, MINUTE, SECOND } from '../domain/time.ts'
import type { Services } from '../services.ts'
import { mergeFreshTallies } from '../store/statistics.ts'
import { stampHeartbeats } from '../store/work.ts'
import { Courier } from '../targets/courier.ts'
import { claimWaiting } from './claim-waiting.ts'
import { Dispatcher } from './dispatcher.ts'
import { judgeAgents } from './judge-agents.ts'
import { Loop } from './loop.ts'
import { Membership } from './membership.ts'
import { prune } from './prune.ts'
import { pushNews } from './push-news.ts'
import { claimsAudit, recoverOrphans } from './recovery.ts'
import { Rescheduler } from './reschedule.ts'
import { Scheduler } from './scheduler.ts'

/** Behind a pooler no hints arrive from other nodes, so everything is looked at this often. */
const POOLED_POLL_MS = 500

/** All that a node does in the background. */
export class Engine {
  readonly membership: Membership
  readonly dispatcher: Dispatcher
  readonly #loops: Loop[] = []
  readonly #orphans: Loop
  readonly #scheduler: Scheduler
  readonly #rescheduler: Rescheduler

  constructor(private readonly services: Services) {
    const { db, log, settings } = services
    const schedules = settings.role !== 'api'
    this.#rescheduler = new Rescheduler(services)
    const reschedule = new Loop('reschedule', log, this.#rescheduler.step)
    this.membership = new Membership(services, {
      isTicking: () => schedules && this.#scheduler.tick.healthy,
      onNodeLost: () => this.#orphans.wake(),
      onSetback: reschedule.wake,
    })
    const courier = new Courier(services, () => this.membership.secrets)
    const claims = new Loop('claim', log, () => claimWaiting(db, this.dispatcher))
    this.dispatcher = new Dispatcher(services, courier, claims.wake)
    this.#scheduler = new Scheduler(services, this.dispatcher)
    this.#orphans = new Loop('orphans', log, () => recoverOrphans(db, this.dispatcher))
    db.hints.on('secrets', this.membership.loop.wake)

    this.#add(reschedule)
    this.#every('hints', db.pooled ? POOLED_POLL_MS : HOUR, async () => {
      if (db.pooled && this.membership.hasPeers) db.hints.emit(['everything'])
    })
    if (!schedules) return
    this.#add(this.#scheduler.tick, 'jobs')
    this.#add(this.#scheduler.herds)
    this.#add(claims, 'outbox')
    this.#add(this.#orphans, 'nodes')
    this.#add(new Loop('audit', log, claimsAudit(db, this.dispatcher)), 'halt')
    this.#add(new Loop('judge', log, () => judgeAgents(services)), 'checks')
    this.#add(new Loop('push', log, () => pushNews(db)), 'notifications')
    this.#every('pulse', 2 * SECOND, async () => {
      if (courier.pulses.size > 0) await db.transaction((tx) => stampHeartbeats(tx, [...courier.pulses]))
    })
    this.#every('tally', MINUTE, () => db.transaction(mergeFreshTallies))
    this.#every('prune', HOUR, (stopping) => prune(services, stopping))
  }

  async start(): Promise<void> {
    await this.#rescheduler.prepare()
    await this.membership.check()
    for (const loop of [this.membership.loop, this.dispatcher.recorder.loop, ...this.#loops]) loop.start()
  }

  /** Has every loop look now. */
  wake(): void {
    for (const loop of this.#loops) loop.wake()
  }

  /** Claims nothing more, and waits until `deadline` for deliveries under way. What is left goes to other nodes. */
  async stop(deadline: AbortSignal): Promise<void> {
    const { dispatcher } = this
    await Promise.all(this.#loops.map((loop) => loop.stop()))
    dispatcher.giveBack(() => true)
    while (dispatcher.held.size > 0 && !deadline.aborted) await sleep(10)
    dispatcher.abandon(new Set(dispatcher.held.keys()))
    await dispatcher.recorder.loop.stop()
    await dispatcher.courier.close()
    await this.membership
      .leave()
      .catch((err) => this.services.log.warn({ err }, 'Could not sign off from the database'))
  }

  #add(loop: Loop, hint?: Hint): void {
    this.#loops.push(loop)
    if (hint) this.services.db.hints.on(hint, loop.wake)
  }

  #every(name: string, ms: number, task: (stopping: AbortSignal) => Promise<void>): void {
    this.#add(new Loop(name, this.services.log, (stopping) => task(stopping).then(() => ms)))
  }
}
