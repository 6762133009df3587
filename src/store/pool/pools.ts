import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { Pool } from '../../domain/model.ts'
import { lineOf } from '../../domain/pool/line.ts'
import { refuse } from '../../domain/refusal.ts'
import { quote } from '../../domain/schedule/types.ts'
import { ownedBy } from '../scope.ts'
import { distinct, Params } from '../tables.ts'
import { RUNNING } from './places.ts'

type Name = string | null | undefined

/** Keeps the named pools from being deleted until the transaction ends, and returns the check for each name. */
export async function holdPools(tx: Transaction, tenantId: string | null, names: Name[]) {
  const lines = distinct(names).map((name) => lineOf(tenantId, name))
  const text = 'SELECT line FROM "Pool" WHERE line = ANY($1) FOR KEY SHARE'
  const known = new Set((lines.length > 0 ? await tx.query<Pool>(text, [lines]) : []).map(({ line }) => line))
  return (name: Name): void => {
    if (!name || known.has(lineOf(tenantId, name))) return
    refuse('NOT_FOUND', `There is no pool named ${quote(name)}. Save the pool first.`, ['policy', 'pool'])
  }
}

export async function findPoolByName(sql: Sql, tenantId: string | null, name: string): Promise<Pool | undefined> {
  return (await sql.query<Pool>('SELECT * FROM "Pool" WHERE line = $1', [lineOf(tenantId, name)]))[0]
}

export async function countPools(sql: Sql, tenantId: string | null): Promise<number> {
  const params = new Params()
  const text = `SELECT count(*)::int FROM "Pool" WHERE ${ownedBy(tenantId, params)}`
  return only(await sql.query<{ count: number }>(text, params.values)).count
}

/** Under a name that exists, it keeps that pool's id. */
export async function storePool(tx: Transaction, pool: Pool): Promise<Pool> {
  tx.hints.add('places')
  const text = `INSERT INTO "Pool" SELECT * FROM json_populate_record(NULL::"Pool", $1) ON CONFLICT (line) DO UPDATE
    SET (name, "maxRunning", "maxPerSecond") = (excluded.name, excluded."maxRunning", excluded."maxPerSecond") RETURNING *`
  return only(await tx.query<Pool>(text, [JSON.stringify(pool)]))
}

export async function removePool(tx: Transaction, tenantId: string | null, name: string): Promise<Pool | undefined> {
  tx.hints.add('places')
  return (await tx.query<Pool>('DELETE FROM "Pool" WHERE line = $1 RETURNING *', [lineOf(tenantId, name)]))[0]
}

/** The live jobs and the workflows that name any pool of this owner: one of them for each way to write a name. */
export function findPoolUsers(sql: Sql, tenantId: string | null): Promise<{ pool: string; name: string }[]> {
  const params = new Params()
  return sql.query(
    `SELECT pool, min(name) AS name FROM (
       SELECT policy->>'pool' AS pool, name FROM "CronJob" WHERE "endedAt" IS NULL AND ${ownedBy(tenantId, params)}
       UNION ALL
       SELECT step->'ownPolicy'->>'pool', name FROM "Workflow", json_array_elements(steps) step WHERE ${ownedBy(tenantId, params)}
     ) users WHERE pool IS NOT NULL GROUP BY pool`,
    params.values,
  )
}

export interface PoolLoad {
  id: string
  running: number
  waiting: number
}

export function measurePools(sql: Sql, ids: readonly string[]): Promise<PoolLoad[]> {
  const count = (which: string) => `(SELECT count(*)::int FROM "Task" WHERE ${which} AND line = p.line)`
  return sql.query(
    `SELECT id, ${count(RUNNING)} AS running, ${count(`state IN ('WAITING', 'OFFERED') AND "dueAt" <= now`)} AS waiting
     FROM "Pool" p, cronfire_now() now WHERE id = ANY($1)`,
    [ids],
  )
}
