// What a session must be like, whatever defaults its server, database or role has.
import pg from 'pg'
import { isPooled, lastRows, setInEveryTransaction } from '../driver.ts'

export const PATIENCE_MS = 30_000
export const READ_ONLY = '25006'
const OLDEST_VERSION = 15

export interface Server {
  version: number
  pooled: boolean
  defaultSchema: string | null
  syncsCommits: boolean
}

/** Asks a server what it is like, and throws if it will not do. */
export async function inspect(client: pg.Client): Promise<Server> {
  const result = await client.query({
    text: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0;
      SELECT current_setting('server_version') AS version, current_setting('server_encoding') AS encoding,
        current_setting('synchronous_commit') AS sync, current_schema() AS schema, pg_backend_pid() AS pid`,
    query_timeout: PATIENCE_MS,
  })
  await client.query('COMMIT')
  const [{ version, encoding, sync, schema, pid }] = lastRows<pg.QueryResultRow>(result) as [pg.QueryResultRow]
  const major = Number.parseInt(version, 10)
  if (major < OLDEST_VERSION) {
    throw new Error(`The server runs PostgreSQL ${version}, and cronfire needs ${OLDEST_VERSION} or later`)
  }
  if (encoding !== 'UTF8') {
    throw new Error(`The database's encoding is ${encoding}. Create one with ENCODING 'UTF8' for cronfire.`)
  }
  return { version: major, pooled: isPooled(client, pid), defaultSchema: schema, syncsCommits: sync !== 'off' }
}

function settingsOf({ version, pooled, syncsCommits }: Server, schema: string) {
  return {
    search_path: schema,
    // Prisma's adapter takes every timestamp for ISO in UTC, whatever its offset.
    TimeZone: 'UTC',
    DateStyle: 'ISO',
    standard_conforming_strings: 'on',
    array_nulls: 'on',
    extra_float_digits: 1,
    // Hanging up does not end a statement that waits for a lock, so the server is to give up first.
    statement_timeout: PATIENCE_MS - 1000,
    lock_timeout: 0,
    idle_in_transaction_session_timeout: 0,
    ...(version >= 17 && { transaction_timeout: 0 }),
    // A commit that is lost would fire again.
    ...(!syncsCommits && { synchronous_commit: 'on' }),
    ...(!pooled && { default_transaction_isolation: 'read committed', idle_session_timeout: 0 }),
  }
}

export async function applySettings(client: pg.Client, server: Server, schema: string): Promise<void> {
  const text = Object.entries(settingsOf(server, schema))
    .map(([name, value]) => `SET ${server.pooled ? 'LOCAL' : 'SESSION'} ${name} = ${pg.escapeLiteral(`${value}`)}`)
    .join('; ')
  if (server.pooled) setInEveryTransaction(client, text)
  else await client.query({ text, query_timeout: PATIENCE_MS })
}

/** A standby would answer reads and grant locks, and the connection would stay there. */
export async function requireWritable(client: pg.Client): Promise<void> {
  const { rows } = await client.query({
    text: `SELECT pg_is_in_recovery() AS standby WHERE current_setting('transaction_read_only')::bool`,
    query_timeout: PATIENCE_MS,
  })
  if (rows.length === 0) return
  const message = rows[0].standby
    ? 'The server is a standby, which is read-only. Name the primary.'
    : 'The database is read-only, as default_transaction_read_only is on.'
  throw Object.assign(new pg.DatabaseError(message, 0, 'error'), { code: READ_ONLY })
}
