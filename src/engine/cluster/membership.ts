import { secretsOf } from '../../domain/access/secrets.ts'
import type { Refusals } from '../../domain/task/delivery.ts'
import { SECOND } from '../../domain/time.ts'
import { Loop } from '../../loop.ts'
import type { Services } from '../../services.ts'
import { beat, findPeers, OUTAGE_AFTER_MS, type Peer, removeDeadNode } from '../../store/cluster/nodes.ts'
import { type Session, sessionsOf } from './sessions.ts'

const BEAT_MS = SECOND
/** On the embedded database a beat only records that the API is up, and it is most of what an idle server does. */
const LONE_BEAT_MS = 2 * SECOND
/** After a database restart every session is gone; a living node is back within this. */
const RECONNECT_GRACE_MS = 2 * SECOND
const RECONNECT_EVERY_MS = 250

interface Silence {
  beats: number
  ms: number
  /** The last part of it, in which the peer's session was gone too. Null while that is there. */
  disconnectedMs: number | null
}

interface Duties {
  isTicking(): boolean
  refusals(): Refusals
  onNodeLost(): void
  onClockRegression(): void
}

/** Keeps this node known to the others, and removes those that have died. */
export class Membership {
  readonly loop: Loop
  /** The secrets to sign with: the current one, and for a day after a rotation the one before it. */
  secrets: string[] = []
  /** The other nodes, as of the last beat. */
  peers: Peer[] = []
  readonly #sessions: Session[]
  /** How long this node has itself watched each peer not beat. No wall clock is involved, so no jump can mislead. */
  #silences = new Map<string, Silence>()
  #lastLookAt = performance.now()

  constructor(
    private readonly services: Services,
    private readonly duties: Duties,
  ) {
    this.#sessions = sessionsOf(services.db)
    // The embedded database has no other nodes, once the first check has removed an earlier process.
    const step = () =>
      services.db.database.kind === 'embedded' ? this.beat().then(() => LONE_BEAT_MS) : this.check().then(() => BEAT_MS)
    this.loop = new Loop('membership', services.log, step, RECONNECT_EVERY_MS)
  }

  /** How many nodes fire jobs, if this one does. */
  get schedulers(): number {
    return 1 + this.peers.filter(({ schedules, disconnected }) => schedules && !disconnected).length
  }

  async check(): Promise<void> {
    try {
      await this.beat()
      await this.#watchPeers()
    } catch (error) {
      // What cut this node off may have cut off the others.
      this.#silences.clear()
      throw error
    }
  }

  async beat(): Promise<void> {
    const { db, log, settings } = this.services
    const serves = settings.role !== 'scheduler'
    for (const session of this.#sessions) await session.keepOpen()
    const askedAt = performance.now()
    const cluster = await beat(db, {
      nodeId: db.nodeId,
      schedules: settings.role !== 'api',
      serves,
      ticking: this.duties.isTicking(),
      refusals: this.duties.refusals(),
    })
    db.clock.observe(cluster.now, askedAt)
    this.secrets = secretsOf(cluster, cluster.now)
    // After a failover the sessions may still lead to the former primary.
    if (cluster.disconnected) for (const session of this.#sessions) await session.replace()
    const backByMs = +(cluster.lastSeenAt ?? 0) - +cluster.now
    if (serves && backByMs > OUTAGE_AFTER_MS) {
      log.warn({ backByMs }, "The database's clock has jumped back. No occurrence that has fired will fire again")
      this.duties.onClockRegression()
    }
  }

  async leave(): Promise<void> {
    const { db } = this.services
    await this.loop.stop()
    try {
      await db.prisma.node.deleteMany({ where: { id: db.nodeId } })
      await db.hint('nodes')
    } finally {
      await Promise.all(this.#sessions.map((session) => session.close()))
    }
  }

  async #watchPeers(): Promise<void> {
    const { db, log } = this.services
    const peers = await findPeers(db, db.nodeId)
    this.peers = peers
    // Time in which this node was itself frozen or cut off says nothing about the others.
    const elapsed = performance.now() - this.#lastLookAt
    const watched = elapsed > 3 * BEAT_MS ? 0 : elapsed
    this.#lastLookAt = performance.now()
    this.#silences = new Map(peers.map((peer) => [peer.id, silenceOf(peer, this.#silences.get(peer.id), watched)]))
    for (const peer of peers.filter((peer) => this.#isDead(peer))) {
      await removeDeadNode(db, peer)
      log.warn({ node: peer.id, proven: peer.disconnected }, 'Taking over from a node that is gone')
      this.duties.onNodeLost()
    }
  }

  #isDead({ id }: Peer): boolean {
    const { db, settings } = this.services
    if (db.database.kind === 'embedded') return true
    const { ms = 0, disconnectedMs } = this.#silences.get(id) ?? {}
    return (disconnectedMs ?? 0) >= RECONNECT_GRACE_MS || ms >= settings.nodeStaleSeconds * SECOND
  }
}

function silenceOf({ beats, disconnected }: Peer, last: Silence | undefined, watchedMs: number): Silence {
  const { ms, disconnectedMs } = last?.beats === beats ? last : { ms: null, disconnectedMs: null }
  const extended = (span: number | null) => (span === null ? 0 : span + watchedMs)
  return { beats, ms: extended(ms), disconnectedMs: disconnected ? extended(disconnectedMs) : null }
}
