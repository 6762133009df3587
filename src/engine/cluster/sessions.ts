import type pg from 'pg'
import type { Db } from '../../db/db.ts'
import { hangUp } from '../../db/driver.ts'
import { holdNodeLock } from '../../store/cluster/nodes.ts'

/** A connection of the node's own, beside the pool, that is set up again whenever it is found lost. */
export class Session {
  #client?: pg.Client
  #opening?: Promise<void>

  constructor(
    private readonly connect: () => Promise<pg.Client>,
    private readonly setUp: (client: pg.Client) => Promise<unknown>,
  ) {}

  keepOpen(): Promise<void> {
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined
    })
    return this.#opening
  }

  /** For a connection that looks open but leads to the wrong server, or nowhere. */
  replace(): Promise<void> {
    void this.close()
    return this.keepOpen()
  }

  async #open(): Promise<void> {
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
    if (client) await hangUp(client)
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
    await client.query(db.statement(`LISTEN ${db.hintChannel}`))
    db.hints.emit(['everything'])
  })
  return db.pooled ? [presence] : [presence, listener]
}
