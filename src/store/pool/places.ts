// Places are counted from the tasks, and never kept in a counter, so no crash can leak one.
import type { Sql } from '../../db/db.ts'
import { type Limit, type Placed, Places } from '../../domain/pool/places.ts'
import type { Change } from '../change.ts'
import { distinct } from '../tables.ts'
import { lockLimitedTenants, TENANTS } from '../tenant/tenants.ts'

/** The tasks that hold a place. Pushes to channels hold none. */
export const RUNNING = `state IN ('READY', 'SENDING', 'CLAIMED') AND "fireId" IS NOT NULL`

const keysOf = (tasks: Placed[]) => ({
  lines: distinct(tasks.map(({ line }) => line)),
  tenantIds: distinct(tasks.map(({ tenantId }) => tenantId)),
})

const counts = (isOwn: string) => `
  (SELECT count(*)::int FROM "Task" o WHERE ${RUNNING} AND ${isOwn}) AS running,
  (SELECT count(*)::int FROM "Task" o WHERE "placedUntil" > $3 AND o.id <> ALL($4) AND ${isOwn}) AS kept`

/** The limits on these tasks. The places that are kept for `claiming` count as free. */
export async function findLimits(sql: Sql, tasks: Placed[], now: Date, claiming: string[] = []): Promise<Limit[]> {
  const { lines, tenantIds } = keysOf(tasks)
  if (lines.length + tenantIds.length === 0) return []
  return sql.query(
    `SELECT line AS key, "maxRunning", "maxPerSecond", "lastTurnMs", ${counts('o.line = p.line')}
     FROM "Pool" p WHERE line = ANY($1)
     UNION ALL
     SELECT id, "maxRunning", NULL, NULL, ${counts('o."tenantId" = t.id')}
     FROM ${TENANTS} WHERE id = ANY($2) AND "maxRunning" IS NOT NULL`,
    [lines, tenantIds, now, claiming],
  )
}

/** Says whether any of the tasks has a limit. Jobs that name a pool hold it FOR KEY SHARE, and are not kept waiting. */
async function lockLimits(tx: Change, tasks: Placed[]): Promise<boolean> {
  const { lines, tenantIds } = keysOf(tasks)
  const tenants = await lockLimitedTenants(tx, tenantIds)
  const lockPools = 'SELECT FROM "Pool" WHERE line = ANY($1) ORDER BY line FOR NO KEY UPDATE'
  const pools = lines.length > 0 ? await tx.query(lockPools, [lines]) : []
  return pools.length > 0 || tenants.some(({ maxRunning }) => maxRunning !== null)
}

/** Runs `decide` with the places of these tasks, counted under the locks of their tenants and pools, and so exact. */
export async function withPlaces<T>(
  tx: Change,
  tasks: (Placed & { id: string })[],
  decide: (places: Places) => T | Promise<T>,
): Promise<T> {
  const ids = tasks.map(({ id }) => id)
  const places = new Places((await lockLimits(tx, tasks)) ? await findLimits(tx, tasks, tx.now, ids) : [], tx.now)
  const result = await decide(places)
  if (places.paced.size > 0) {
    await tx.query(
      `UPDATE "Pool" SET "lastTurnMs" = ms FROM unnest($1::text[], $2::float8[]) turn(key, ms) WHERE line = key`,
      [[...places.paced].map(({ key }) => key), [...places.paced].map(({ lastTurnMs }) => lastTurnMs)],
    )
  }
  return result
}
