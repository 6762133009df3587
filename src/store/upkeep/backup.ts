import { escapeIdentifier, type Pool, type PoolClient } from 'pg'
import { only } from '../../db/db.ts'
import { appliedMigrations, type Migration, migrationsDirectory, readMigrations, tablesOf } from '../../db/migrate.ts'

/** Rows of one table, each as PostgreSQL's own text for a record, which keeps every type exactly. */
export interface Batch {
  table: string
  rows: string[]
}

export interface AppliedMigration {
  name: string
  checksum: string
}

export const BATCH_CHARACTERS = 1_000_000
const MOST_ROWS_PER_FETCH = 250

/** Runs `work` on one connection in one transaction, however long that takes. */
async function inLongTransaction<T>(pool: Pool, mode: string, work: (client: PoolClient) => Promise<T>): Promise<T> {
  const client = await pool.connect()
  try {
    await client.query(`BEGIN ${mode}; SET LOCAL statement_timeout = 0;
      SET LOCAL idle_in_transaction_session_timeout = '5min'; SET LOCAL row_security = off`)
    const result = await work(client)
    await client.query('COMMIT')
    client.release()
    return result
  } catch (error) {
    client.release(true) // Dropping the connection rolls back.
    throw error
  }
}

/** The tables that `migrations` have made. The schema may hold other people's too. */
async function listTables(sql: Pool | PoolClient, migrations: Migration[]): Promise<string[]> {
  const { rows } = await sql.query<{ name: string }>(
    'SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema() AND tablename = ANY($1) ORDER BY 1',
    [tablesOf(migrations)],
  )
  return rows.map(({ name }) => name)
}

async function* readTable(client: PoolClient, table: string): AsyncGenerator<Batch> {
  await client.query(`DECLARE backup NO SCROLL CURSOR FOR SELECT (t.*)::text FROM ONLY ${escapeIdentifier(table)} t`)
  for (let count = 1; ; ) {
    const rows = (await client.query<[string]>({ text: `FETCH ${count} FROM backup`, rowMode: 'array' })).rows.flat()
    if (rows.length === 0) break
    yield { table, rows }
    // Rows range from bytes to megabytes, so each fetch is sized by the one before it.
    const fitting = Math.ceil((BATCH_CHARACTERS * rows.length) / rows.reduce((sum, row) => sum + row.length, 0))
    count = Math.min(fitting, 4 * count, MOST_ROWS_PER_FETCH)
  }
  await client.query('CLOSE backup')
}

/** Hands `consume` the whole installation as of one instant. Running nodes are no part of it. */
export function readSnapshot(
  pool: Pool,
  consume: (migrations: AppliedMigration[], batches: AsyncIterable<Batch>) => Promise<void>,
): Promise<void> {
  return inLongTransaction(pool, 'ISOLATION LEVEL REPEATABLE READ, READ ONLY', async (client) => {
    const migrations = await appliedMigrations(client, readMigrations(migrationsDirectory))
    if (migrations.length === 0) throw new Error('This database holds no cronfire data.')
    const tables = await listTables(client, migrations)
    async function* batches() {
      for (const table of tables) if (table !== 'Node') yield* readTable(client, table)
    }
    await consume(
      migrations.map(({ name, checksum }) => ({ name, checksum })),
      batches(),
    )
  })
}

export async function requireEmpty(sql: Pool | PoolClient, migrations: Migration[]): Promise<void> {
  for (const table of await listTables(sql, migrations)) {
    const { rows } = await sql.query<{ used: boolean }>(
      `SELECT EXISTS (SELECT FROM ${escapeIdentifier(table)}) AS used`,
    )
    if (!only(rows).used) continue
    throw new Error(
      `The target is not empty: its table ${table} has rows. ` +
        'Restore into a new data directory, database or schema, on which no server has started yet.',
    )
  }
}

/** Fills an empty database with all of the batches or none, and leaves its scheduler suspended. */
export function writeSnapshot(pool: Pool, migrations: Migration[], batches: AsyncIterable<Batch>): Promise<void> {
  return inLongTransaction(pool, '', async (client) => {
    const ours = await listTables(client, migrations)
    const tables = ours.map(escapeIdentifier).join(', ')
    // A server that starts meanwhile waits, and then finds the restored data.
    await client.query(`LOCK TABLE ${tables}`)
    await requireEmpty(client, migrations)
    for await (const { table, rows } of batches) {
      if (!ours.includes(table)) continue
      const name = escapeIdentifier(table)
      await client.query(`INSERT INTO ${name} SELECT * FROM unnest($1::${name}[])`, [rows])
    }
    await client.query('UPDATE "Cluster" SET suspended = true')
    await client.query(`ANALYZE ${tables}`)
  })
}
