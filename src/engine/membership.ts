import type { Cluster } from '../domain/model.ts'
import { DAY, SECOND } from '../domain/time.ts'
import type { Services } from '../services.ts'
import { beat, findPeers, type Peer, removeDeadNode } from '../store/nodes.ts'
import { Loop } from './loop.ts'
import { type Session, sessionsOf } from './sessions.ts'

const BEAT_MS = SECOND
/** After a database restart every session is gone; a living node is back within this. */
const RECONNECT_GRACE_MS = 2 * SECOND

interface Duties {
  isTicking(): boolean
  onNodeLost(): void
}

/** Keeps this node known to the others, and removes those that have died. */
export class Membership {
  readonly loop: Loop
  /** The secrets to sign with: the current one, and for a day after a rotation the one before it. */
  secrets: string[] = []
  /** Whether other nodes exist, as of the last beat. */
  hasPeers = false
  readonly #sessions: Session[]
  /** How long this node has itself watched each peer not beat. No wall clock is involved, so no jump can mislead. */
  #silences = new Map<string, { beats: number; ms: number }>()
  #lastLookAt = performance.now()

  constructor(
    private readonly services: Services,
    private readonly duties: Duties,
  ) {
    this.#sessions = sessionsOf(services.db)
    this.loop = new Loop('membership', services.log, () => this.check().then(() => BEAT_MS))
  }

  async check(): Promise<void> {
    await this.beat()
    await this.#watchPeers()
  }

  async beat(): Promise<void> {
    const { db, settings } = this.services
    for (const session of this.#sessions) await session.keepOpen()
    const askedAt = performance.now()
    const cluster = await beat(db, {
      nodeId: db.nodeId,
      schedules: settings.role !== 'api',
      serves: settings.role !== 'scheduler',
      ticking: this.duties.isTicking(),
    })
    db.clock.observe(cluster.now, askedAt)
    this.secrets = secretsOf(cluster, cluster.now)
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
    this.hasPeers = peers.length > 0
    // Time in which this node was itself frozen or cut off says nothing about the others.
    const elapsed = performance.now() - this.#lastLookAt
    const watched = elapsed > 3 * BEAT_MS ? 0 : elapsed
    this.#lastLookAt = performance.now()
    this.#silences = new Map(
      peers.map(({ id, beats }) => {
        const last = this.#silences.get(id)
        return [id, { beats, ms: last?.beats === beats ? last.ms + watched : 0 }]
      }),
    )
    for (const peer of peers.filter((peer) => this.#isDead(peer))) {
      await removeDeadNode(db, peer)
      log.warn({ node: peer.id, proven: peer.disconnected }, 'Taking over from a node that is gone')
      this.duties.onNodeLost()
    }
  }

  #isDead({ id, disconnected }: Peer): boolean {
    const { db, settings } = this.services
    if (db.database.kind === 'embedded') return true
    const silentMs = this.#silences.get(id)?.ms ?? 0
    return silentMs >= (disconnected ? RECONNECT_GRACE_MS : settings.nodeStaleSeconds * SECOND)
  }
}

function secretsOf({ signingSecret, previousSecret, secretRotatedAt }: Cluster, now: Date): string[] {
  const overlaps = previousSecret && secretRotatedAt && +now - +secretRotatedAt < DAY
  return overlaps ? [signingSecret, previousSecret] : [signingSecret]
}
