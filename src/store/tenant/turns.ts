// Tenants take turns at an agent that several of them target.
import type { Transaction } from '../../db/db.ts'
import { inTurns } from '../../domain/tenant/quotas.ts'
import { UNCLAIMED, type Wanted } from '../task/claims.ts'
import type { TaskRef } from '../task/work.ts'

export type Turn = TaskRef & { tenantId: string | null }

/** Hops to the next tenant that has a task on offer, so that a backlog costs nothing. After the last comes null. */
const nextTenant = (after: string) =>
  `(SELECT min("tenantId") FROM "Task" WHERE "agentId" = $1 AND lane = $2 AND state = 'OFFERED' AND "tenantId" > ${after})`

/** Each tenant once, from the one behind $5 round to $5 itself. The service, as null, has a turn like any other. */
const ROUND = `
  later(tenant) AS (
    SELECT ${nextTenant('$5')} UNION ALL SELECT ${nextTenant('tenant')} FROM later WHERE tenant IS NOT NULL),
  earlier(tenant) AS (
    SELECT ${nextTenant("''")} UNION ALL SELECT ${nextTenant('tenant')} FROM earlier WHERE tenant < $5),
  turn AS (SELECT tenant FROM later UNION ALL SELECT tenant FROM earlier WHERE tenant <= $5)`

/** Locks up to `most` of the oldest tasks of each `turn`. */
function oldestOfEachTurn(most: string): string {
  const oldest = (isOwn: string) => `SELECT * FROM (
    SELECT o.id, o."lineageId", o."tenantId" FROM ${UNCLAIMED} AND ${isOwn}
    ORDER BY o."tenantId", o."createdAt", o.id LIMIT ${most} FOR UPDATE OF l SKIP LOCKED) own`
  return `SELECT taken.* FROM turn, LATERAL (
    ${oldest('o."tenantId" = tenant')} UNION ALL ${oldest('tenant IS NULL AND o."tenantId" IS NULL')}) taken`
}

/** Locks the agent's waiting fires, one of each tenant before any gets a second, starting behind the tenant `last`. */
export async function lockInTurns(
  tx: Transaction,
  wanted: Wanted,
  limit: number,
  last: string | null,
): Promise<Turn[]> {
  const values = [wanted.agentId, wanted.kind, wanted.labels]
  const firsts = await tx.query<Turn>(`WITH RECURSIVE ${ROUND} ${oldestOfEachTurn('1')} LIMIT $4`, [
    ...values,
    limit,
    last ?? '',
  ])
  if (firsts.length === 0 || firsts.length === limit) return firsts
  const tenantIds = firsts.map(({ tenantId }) => tenantId)
  const all = await tx.query<Turn>(
    `WITH turn AS (SELECT unnest($5::text[]) AS tenant) ${oldestOfEachTurn('$4::int')}`,
    [...values, limit - firsts.length + 1, tenantIds],
  )
  return inTurns(tenantIds.map((id) => all.filter(({ tenantId }) => tenantId === id))).slice(0, limit)
}
