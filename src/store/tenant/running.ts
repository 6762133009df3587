// A tenant's room under maxRunning. It is exact for whoever holds the tenant's lock.
import type { Sql, Transaction } from '../../db/db.ts'
import type { TaskRef } from '../task/work.ts'
import { lockLimitedTenants, TENANTS } from './tenants.ts'

/** How many more of the tenant's fires may run. Null if it has no limit. `placeOf` says what counts as one. */
export const roomOf = (tenantId: string): string => `(
  SELECT greatest(0, "maxRunning" - (
    SELECT count(DISTINCT CASE state WHEN 'CLAIMED' THEN id ELSE "fireId" END)
    FROM "Task" WHERE state IN ('READY', 'SENDING', 'CLAIMED') AND "tenantId" = t.id))::int
  FROM ${TENANTS} WHERE t.id = ${tenantId} AND "maxRunning" IS NOT NULL)`

/** Locks those of the tenants that have a limit, and gives their room as it stands after the wait. */
export async function lockRooms(tx: Transaction, tenantIds: string[]): Promise<Map<string | null, number>> {
  const limited = (await lockLimitedTenants(tx, tenantIds)).filter(({ maxRunning }) => maxRunning !== null)
  if (limited.length === 0) return new Map()
  const rows = await tx.query<{ tenant: string; room: number | null }>(
    `SELECT tenant, ${roomOf('tenant')} AS room FROM unnest($1::text[]) tenant`,
    [limited.map(({ id }) => id)],
  )
  return new Map(rows.map(({ tenant, room }) => [tenant, room ?? Infinity]))
}

const THROTTLED = `"Task" WHERE state = 'THROTTLED' AND "tenantId" IS NOT NULL`

export async function hasThrottledTasks(sql: Sql): Promise<boolean> {
  return (await sql.query(`SELECT FROM ${THROTTLED} LIMIT 1`)).length > 0
}

/** The tasks of each tenant's oldest throttled fires, as many of those as it seems to have room for. */
export function findReleasable(tx: Transaction, limit: number): Promise<TaskRef[]> {
  return tx.query(
    `SELECT unnest(ids) AS id, "lineageId" FROM (SELECT DISTINCT "tenantId" AS tenant FROM ${THROTTLED}) waiting, LATERAL (
       SELECT array_agg(id) AS ids, "lineageId" FROM ${THROTTLED} AND "tenantId" = tenant
       GROUP BY "fireId", "lineageId" ORDER BY min("createdAt"), "fireId" LIMIT ${roomOf('tenant')}) fire
     LIMIT $1`,
    [limit],
  )
}
