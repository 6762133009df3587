// Starting PGlite takes longer than most tests, so a worker keeps it running and empties it between them.
import pg from 'pg'
import { vi } from 'vitest'
import type { Backend } from '../../src/db/backend.ts'
import * as bridge from '../../src/db/embedded/bridge.ts'
import { freshEmbedded, scratchDirectory, type TestDatabase } from './database.ts'

const { startEmbedded } = bridge

/** What emptying the tables does not put back: their shape, and what the planner has learnt about them. */
const SHAPE = `
  SELECT ARRAY(
    SELECT format('class %s %s %s', oid, relname, reloptions) FROM pg_class WHERE oid >= 16384
    UNION ALL SELECT format('column %s %s %s', attrelid, attnum, xmin) FROM pg_attribute WHERE attrelid >= 16384
    UNION ALL SELECT format('constraint %s', oid) FROM pg_constraint WHERE oid >= 16384
    UNION ALL SELECT format('trigger %s %s', oid, xmin) FROM pg_trigger
    UNION ALL SELECT format('function %s %s', oid, prosrc) FROM pg_proc WHERE oid >= 16384
    UNION ALL SELECT format('schema %s', nspname) FROM pg_namespace
    UNION ALL SELECT format('setting %s', setconfig) FROM pg_db_role_setting
    UNION ALL SELECT format('statistic %s', starelid) FROM pg_statistic WHERE starelid >= 16384
    UNION ALL SELECT format('migration %s', m) FROM _prisma_migrations m
    ORDER BY 1
  )::text AS shape`

/** DELETE is ten times quicker than TRUNCATE on a few rows, but leaves them as dead ones that later scans pay for. */
const EMPTY_TABLES = `DO $$ DECLARE used record; BEGIN
  SET LOCAL session_replication_role = replica;
  FOR used IN SELECT oid::regclass AS name, pg_table_size(oid) > 128 * 1024 AS large FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> '_prisma_migrations'
      AND pg_relation_size(oid) > 0
  LOOP
    EXECUTE format(CASE WHEN used.large THEN 'TRUNCATE %s CASCADE' ELSE 'DELETE FROM %s' END, used.name);
  END LOOP;
  PERFORM setval(seqrelid, seqstart, false) FROM pg_sequence;
END $$`

async function startKept() {
  const { dataDir, drop } = await freshEmbedded()
  const backend = await startEmbedded(dataDir, (error) => {
    throw error
  })

  /** As a server has it. Each connection begins with a clean session, and closing it leaves PGlite running. */
  function connect(): Backend {
    const pool = new pg.Pool(backend.pool.options)
    pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
    return { ...backend, pool, close: () => pool.end() }
  }

  async function run(statements: string) {
    const { pool, close } = connect()
    return [await pool.query(statements).finally(close)].flat().at(-1)?.rows[0]
  }

  const { clock } = await run(`SELECT pg_get_functiondef('cronfire_now'::regproc) AS clock`)
  const { shape } = await run(SHAPE)
  return {
    connect,
    /** Whether it is as good as new again. */
    reset: () =>
      run(`${EMPTY_TABLES}; ${clock}; ${SHAPE}`).then(
        (now) => now.shape === shape,
        () => false,
      ),
    discard: () => backend.close().then(drop),
  }
}

type Kept = Awaited<ReturnType<typeof startKept>>

const idle: Kept[] = []
const lent = new Map<string | null, Kept>()

/** An empty, migrated embedded database that only a server in this process can open. */
export async function keptEmbedded(): Promise<TestDatabase> {
  const kept = idle.pop() ?? (await startKept())
  const dataDir = scratchDirectory()
  lent.set(dataDir, kept)
  vi.spyOn(bridge, 'startEmbedded').mockImplementation(
    async (directory, onFatal) => lent.get(directory)?.connect() ?? startEmbedded(directory, onFatal),
  )
  return {
    dataDir,
    databaseUrl: undefined,
    async drop() {
      lent.delete(dataDir)
      if (await kept.reset()) idle.push(kept)
      else await kept.discard()
    },
  }
}
