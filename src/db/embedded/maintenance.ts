// PGlite has no autovacuum and no checkpointer, so this does their work.
import type pg from 'pg'

/** Their rows are rewritten or deleted all the time, and the engine's scans pay for every dead one. */
const CHURNING_TABLES = ['Task', 'Lineage', 'Node', 'Cluster', 'Event']
const ROUNDS_PER_VACUUM = 6
const MAX_WAL_BYTES = 32 * 1024 * 1024

// The thresholds are autovacuum's own, apart from that of the churning tables.
const TABLES_IN_NEED = `
  SELECT * FROM (
    SELECT relid::regclass::text AS name,
      n_dead_tup > CASE WHEN c.relname = ANY($1) THEN 0 ELSE 50 + 0.2 * reltuples END
        OR n_ins_since_vacuum > 1000 + 0.2 * reltuples AS bloated,
      n_mod_since_analyze > 50 + 0.1 * reltuples AND schemaname <> 'pg_catalog' AS drifted,
      age(relfrozenxid) > 200000000 AS aged
    FROM pg_stat_all_tables JOIN pg_class c ON c.oid = relid WHERE relkind = 'r'
  ) t WHERE bloated OR drifted OR aged`

const CHECKPOINT_IS_DUE = `
  SELECT FROM pg_control_checkpoint(), LATERAL (SELECT pg_current_wal_insert_lsn() - redo_lsn AS written) w
  WHERE written > $1 OR (written > 8192 AND checkpoint_time < now() - interval '5 minutes')`

/** One statement a table, so that waiting queries get the only connection in between. */
async function vacuum(pool: pg.Pool): Promise<void> {
  await pool.query('SELECT pg_stat_force_next_flush()')
  const { rows } = await pool.query<{ name: string; bloated: boolean; drifted: boolean; aged: boolean }>(
    TABLES_IN_NEED,
    [CHURNING_TABLES],
  )
  for (const { name, bloated, drifted, aged } of rows) {
    if (bloated || aged) await pool.query(`VACUUM (FREEZE ${aged}) ${name}`)
    if (drifted) await pool.query(`ANALYZE ${name}`)
  }
}

async function checkpoint(pool: pg.Pool): Promise<void> {
  const { rowCount } = await pool.query(CHECKPOINT_IS_DUE, [MAX_WAL_BYTES])
  if (rowCount) await pool.query('CHECKPOINT')
}

/** Looks at the WAL every `intervalMs`, and at the tables less often. Returns the function that stops it. */
export function startMaintenance(pool: pg.Pool, intervalMs: number, onError: (error: unknown) => void): () => void {
  let round = 0
  const attempt = (task: typeof vacuum) => task(pool).catch((error: unknown) => pool.ending || onError(error))
  const timer = setTimeout(async () => {
    await attempt(checkpoint)
    if (++round % ROUNDS_PER_VACUUM === 0) await attempt(vacuum)
    if (!pool.ending) timer.refresh()
  }, intervalMs).unref()
  return () => clearTimeout(timer)
}
