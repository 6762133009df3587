import type pg from 'pg'
import type { Db } from '../db/db.ts'
import { HINT_CHANNEL } from '../db/hints.ts'
import { holdNodeLock } from '../store/nodes.ts'

/** A connection of the node's own, beside the pool, that is set up again whenever it is found lost. */
export class Session {
  #client?: pg.Client

  constructor(
    private readonly connect: () => Promise<pg.Client>,
    private readonly setUp: (client: pg.Client) => Promise<unknown>,
  ) {}

  async keepOpen(): Promise<void> {
    if (this.#client) return
    const client = await this.connect()
    this.#client = client
    client.once('end', () => {
      if (this.#client === client) this.#client = undefined
    })
    await this.setUp(client).catch(async (error: unknown) => {
      await this.close()
      throw error
    })
  }

  async close(): Promise<void> {
    const client = this.#client
    this.#client = undefined
    await client?.end()
  }
}

/** On a server database: one session whose end proves this node's death, and one that hears other nodes' hints. */
export function sessionsOf(db: Db): Session[] {
  const { connect } = db.database
  if (!connect) return []
  const presence = new Session(connect, (client) => client.query(db.statement(holdNodeLock(db.nodeId))))
  const listener = new Session(connect, async (client) => {
    client.on('notification', ({ payload = '' }) => {
      const [sender, ...hints] = payload.split(' ')
      if (sender !== db.nodeId) db.hints.emit(hints)
    })
    await client.query(db.statement(`LISTEN ${HINT_CHANNEL}`))
    db.hints.emit(['everything'])
  })
  return db.pooled ? [presence] : [presence, listener]
}
