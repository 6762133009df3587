import pg from 'pg'
import type { ChangeObserver } from '../domain/changes.ts'
import type { Hint } from '../domain/events.ts'
import { uniqueId } from '../domain/ids.ts'
import type { PrismaClient } from '../generated/client.ts'
import { Clock } from './clock.ts'
import { isSilence, lastRows } from './driver.ts'
import { Hints, hintChannelOf } from './hints.ts'
import type { Database } from './open-database.ts'
import { READ_ONLY } from './server/session.ts'
import { rowsOf, types } from './types.ts'

/** Something to run statements on: the pool, or a transaction. */
export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>
}

export interface Transaction extends Sql {
  /** The database's time when the transaction began. */
  readonly now: Date
  /** Sent once the transaction has committed. */
  readonly hints: Set<Hint>
}

const DEADLOCK = '40P01'
const UNIQUE_VIOLATION = '23505'
const MAX_TRIES = 5
/** NOTIFY takes 8,000 bytes. */
const MAX_HINTS_LENGTH = 7000

/**
 * Settings last for the transaction only, so they hold behind a pooler. The timeout frees a frozen node's locks.
 * Transactions only ever reach rows by index, and the planner must not conclude otherwise from a table
 * that is empty one moment and full the next.
 */
const transactionSettings = {
  idle_in_transaction_session_timeout: '15s',
  enable_seqscan: 'off',
  enable_bitmapscan: 'off',
  enable_hashjoin: 'off',
  enable_mergejoin: 'off',
  plan_cache_mode: 'force_generic_plan',
  jit: 'off',
}

/** The database as the rest of the server sees it: statements, transactions, its clock and its hints. */
export class Db implements Sql {
  readonly nodeId = `cronfire_${uniqueId()}`
  readonly clock = new Clock()
  readonly hints = new Hints()
  readonly prisma: PrismaClient
  readonly hintChannel: string
  readonly pooled: boolean
  patienceMs: number | undefined
  readonly observers = new Set<ChangeObserver>()
  readonly #begin: string
  readonly #statementNames = new Map<string, string>()

  private constructor(readonly database: Database) {
    this.prisma = database.prisma
    this.hintChannel = hintChannelOf(database.schema)
    this.pooled = database.pooled
    this.patienceMs = database.patienceMs
    const settings = Object.entries({ ...transactionSettings, application_name: this.nodeId })
    this.#begin = `BEGIN; ${settings.map(([name, value]) => `SET LOCAL ${name} = '${value}';`).join(' ')}
      SELECT cronfire_now() AS now`
  }

  static async on(database: Database): Promise<Db> {
    const db = new Db(database)
    await db.readClock()
    return db
  }

  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return rowsOf(await this.database.pool.query(this.statement(text, values)))
  }

  /** A statement as the driver takes it. */
  statement(text: string, values?: unknown[], name?: string): pg.QueryConfig {
    return { text, values, name, types, query_timeout: this.patienceMs }
  }

  async readClock(sql: Sql = this): Promise<Date> {
    const askedAt = performance.now()
    const { now } = only(await sql.query<{ now: Date }>('SELECT cronfire_now() AS now'))
    this.clock.observe(now, askedAt)
    return now
  }

  /** Runs `work` again if it lost a race, so it must have no effect outside the transaction. */
  async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#attempt(work)
      } catch (error) {
        const lostRace = error instanceof pg.DatabaseError && [DEADLOCK, UNIQUE_VIOLATION].includes(error.code ?? '')
        if (!lostRace || tries === MAX_TRIES) throw error
      }
    }
  }

  /** For writes made outside a transaction. */
  async hint(hint: Hint): Promise<void> {
    this.hints.emit([hint])
    if (this.#notifies) await this.query(this.#notify([hint]))
  }

  async #attempt<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    const client = await this.database.pool.connect()
    const hints = new Set<Hint>()
    let result: T
    try {
      const askedAt = performance.now()
      const { now } = only(lastRows<{ now: Date }>(await client.query(this.statement(this.#begin))))
      this.clock.observe(now, askedAt)
      const query = async (text: string, values?: unknown[]) =>
        rowsOf(await client.query(this.statement(text, values, this.#nameOf(text))))
      result = await work({ now, hints, query })
      await client.query(this.statement(hints.size > 0 && this.#notifies ? `${this.#notify(hints)}; COMMIT` : 'COMMIT'))
    } catch (error) {
      const rollBack = () => client.query(this.statement('ROLLBACK')).catch(() => false)
      // The next connection may reach the new primary.
      const isDemoted = error instanceof pg.DatabaseError && error.code === READ_ONLY
      client.release(isDemoted || isSilence(error) || !(await rollBack()))
      throw error
    }
    client.release()
    this.hints.emit(hints)
    return result
  }

  get #notifies(): boolean {
    return this.database.kind === 'server' && !this.pooled
  }

  #notify(hints: Iterable<Hint>): string {
    const named = [...hints].join(' ')
    return `NOTIFY ${this.hintChannel}, ${pg.escapeLiteral(`${this.nodeId} ${named.length > MAX_HINTS_LENGTH ? 'everything' : named}`)}`
  }

  #nameOf(text: string): string | undefined {
    if (this.pooled) return undefined
    const name = this.#statementNames.get(text) ?? `s${this.#statementNames.size}`
    this.#statementNames.set(text, name)
    return name
  }
}

/** The row of a statement that always returns one. */
export function only<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error('The statement returned no row')
  return row
}
