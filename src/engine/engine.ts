import { setTimeout as sleep } from 'node:timers/promises'
import type { Hint } from '../domain/events.ts'
import { HOUR, MINUTE, SECOND } from '../domain/time.ts'
import { Loop } from '../loop.ts'
import type { Services } from '../services.ts'
import { restartWatch } from '../store/call/monitors.ts'
import { findPeers } from '../store/cluster/nodes.ts'
import { mergeFreshTallies } from '../store/fire/statistics.ts'
import { stampHeartbeats } from '../store/task/pulses.ts'
import { heartbeatLoop } from './cluster/heartbeat.ts'
import { Membership } from './cluster/membership.ts'
import { Deliveries } from './delivery/deliveries.ts'
import { Dispatcher } from './delivery/dispatcher.ts'
import { givePlaces } from './delivery/give-places.ts'
import { judgeAgents } from './delivery/judge-agents.ts'
import { leaseReadyTasks } from './delivery/lease-ready.ts'
import { pushDigests } from './delivery/push-digests.ts'
import { leaseAudit, recoverOrphans } from './delivery/recovery.ts'
import { warnOfOverruns } from './delivery/warn-of-overruns.ts'
import { advanceBackfills } from './scheduling/advance-backfills.ts'
import { prepareHolidays, sweepCalendars } from './scheduling/calendar-sweep.ts'
import { Rescheduler } from './scheduling/reschedule.ts'
import { Scheduler } from './scheduling/scheduler.ts'
import { eraseDeletedTenants } from './upkeep/erase.ts'
import { prune } from './upkeep/prune.ts'

/** Behind a pooler no hints arrive from other nodes, so everything is looked at this often. */
const POOLED_POLL_MS = 500

/** Beyond the drain, for storing the outcomes of requests that were answered. */
const LAST_OUTCOMES_MS = 2 * SECOND

/** All that a node does in the background. */
export class Engine {
  readonly membership: Membership
  readonly dispatcher: Dispatcher
  readonly retention: Loop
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
      refusals: () => this.dispatcher.gates.refusals(),
      onNodeLost: () => this.#orphans.wake(),
      onClockRegression: reschedule.wake,
    })
    const outgoing = new Deliveries(services, () => this.membership.secrets)
    const leases = new Loop('lease', log, () => leaseReadyTasks(this.dispatcher))
    this.dispatcher = new Dispatcher(services, outgoing, leases.wake)
    this.#scheduler = new Scheduler(services, this.dispatcher, this.membership)
    this.#orphans = new Loop('orphans', log, () => recoverOrphans(db, this.dispatcher))
    this.retention = new Loop('prune', log, (stopping) => prune(services, stopping).then(() => HOUR))
    db.hints.on('secrets', this.membership.loop.wake)

    this.#add(reschedule)
    this.#add(new Loop('calendars', log, (stopping) => sweepCalendars(db, stopping)), 'calendars')
    this.#every('hints', db.pooled ? POOLED_POLL_MS : HOUR, async () => {
      if (db.pooled && this.membership.peers.length > 0) db.hints.emit(['everything'])
    })
    if (!schedules) return
    this.#add(this.#scheduler.tick, 'jobs')
    this.#add(this.#scheduler.herds)
    this.#add(leases, 'tasks')
    this.#add(this.#orphans, 'nodes')
    this.#add(new Loop('audit', log, leaseAudit(db, this.dispatcher)), 'halt')
    this.#add(new Loop('judge', log, () => judgeAgents(services)), 'checks')
    this.#add(new Loop('backfills', log, () => advanceBackfills(services)), 'backfills')
    this.#add(new Loop('push', log, () => pushDigests(services)), 'notifications')
    this.#add(new Loop('warn', log, () => warnOfOverruns(db)), 'watches')
    this.#add(new Loop('places', log, () => givePlaces(db, this.dispatcher)), 'places')
    this.#add(new Loop('erase', log, (stopping) => eraseDeletedTenants(db, stopping)), 'erasure')
    if (settings.heartbeatUrl) {
      const vitals = [this.#scheduler.tick, leases, this.dispatcher.recorder.loop, this.membership.loop]
      this.#add(heartbeatLoop(services, settings.heartbeatUrl, vitals))
    }
    this.#every('pulse', 2 * SECOND, async () => {
      if (outgoing.pulses.size > 0) await db.transaction((tx) => stampHeartbeats(tx, [...outgoing.pulses]))
    })
    this.#every('tally', MINUTE, () => db.transaction(mergeFreshTallies))
    this.#add(this.retention)
  }

  async start(): Promise<void> {
    await prepareHolidays(this.services.db)
    await this.#rescheduler.prepare()
    await this.#noteGap()
    await this.membership.check()
    for (const loop of [this.membership.loop, this.dispatcher.recorder.loop, ...this.#loops]) loop.start()
  }

  /** Has every loop look now. */
  wake(): void {
    for (const loop of this.#loops) loop.wake()
  }

  /** Leases nothing more, and waits until `deadline` for deliveries under way. What is left goes to other nodes. */
  async stop(deadline: AbortSignal): Promise<void> {
    const { dispatcher } = this
    dispatcher.isDraining = true
    dispatcher.giveBack(() => true)
    await Promise.all(this.#loops.map((loop) => loop.stop()))
    dispatcher.giveBack(() => true)
    while (dispatcher.leased.size > 0 && !deadline.aborted) await sleep(10)
    const left = dispatcher.leased.size
    dispatcher.abandon(new Set(dispatcher.leased.keys()))
    const lastChance = AbortSignal.timeout(LAST_OUTCOMES_MS)
    while (dispatcher.recorder.unstored > 0 && !lastChance.aborted) await sleep(10)
    if (left > 0) {
      const unstored = dispatcher.recorder.unstored
      this.services.log.warn({ left, unstored }, 'The drain ran out of time; other nodes take over what is left')
    }
    await dispatcher.recorder.loop.stop()
    await dispatcher.outgoing.close()
    await this.membership
      .leave()
      .catch((err) => this.services.log.warn({ err }, 'Could not sign off from the database'))
  }

  /** A restart can be too quick to count as an outage, and still have refused a ping. */
  async #noteGap(): Promise<void> {
    const { db } = this.services
    if ((await findPeers(db, db.nodeId)).every(({ disconnected }) => disconnected)) await restartWatch(db)
  }

  #add(loop: Loop, hint?: Hint): void {
    this.#loops.push(loop)
    if (hint) this.services.db.hints.on(hint, loop.wake)
  }

  #every(name: string, ms: number, task: () => Promise<void>): void {
    this.#add(new Loop(name, this.services.log, () => task().then(() => ms)))
  }
}
