import type { Sql, Transaction } from '../../db/db.ts'
import { Prisma } from '../../generated/client.ts'
import { takeTurn } from '../cluster/locks.ts'

/**
 * Stops all of a tenant's work, and frees its key. Every write to a job or a fire needs the lock of its lineage, and
 * every other the lock of the tenant, so nothing is added once this has committed.
 */
export async function shutDownTenant(tx: Transaction, id: string): Promise<void> {
  const lineages = `DELETE FROM "Lineage" WHERE "lineageId" = ANY(ARRAY(
    SELECT "lineageId" FROM "Lineage" WHERE "lineageId" = ANY(ARRAY(SELECT "lineageId" FROM "CronJob" WHERE "tenantId" = $1))
    ORDER BY "lineageId" FOR UPDATE))`
  // Lineages are locked before their tenant. The second time finds those that were made in between.
  const statements = [
    lineages,
    'UPDATE "Tenant" SET key = NULL WHERE id = $1',
    lineages,
    `WITH gone AS (DELETE FROM "Channel" WHERE "tenantId" = $1 RETURNING id)
     DELETE FROM "PendingPush" WHERE "channelId" IN (SELECT id FROM gone)`,
    'DELETE FROM "RunWatch" WHERE "lineageId" IN (SELECT "lineageId" FROM "CronJob" WHERE "tenantId" = $1)',
    'DELETE FROM "Task" WHERE state = ANY(enum_range(NULL::"TaskState")) AND "tenantId" = $1',
  ]
  for (const statement of statements) await tx.query(statement, [id])
}

export async function findDeletedTenants(sql: Sql, limit: number): Promise<string[]> {
  const rows = await sql.query<{ id: string }>('SELECT id FROM "Tenant" WHERE key IS NULL LIMIT $1', [limit])
  return rows.map(({ id }) => id)
}

/** Every table with a `tenantId`, so that a new one cannot be forgotten. */
export const tenantTables = Object.values(Prisma.ModelName).filter(
  (table) => table !== 'Lineage' && 'tenantId' in Prisma[`${table}ScalarFieldEnum`],
)

/** The rows without a `tenantId` that go with those of a table. */
const dependents: Partial<Record<Prisma.ModelName, string>> = {
  WorkflowRun: '"Step" WHERE "runId"',
  Principal: '"WorkerPresence" WHERE "agentId"',
}

/** Deletes a batch, and returns its size. Nodes take turns, so that none takes another's batch for the end. */
export async function eraseRows(tx: Transaction, table: Prisma.ModelName, ids: string[], limit: number) {
  await takeTurn(tx, 'erasure')
  const dependent = dependents[table]
  const rows = await tx.query(
    `WITH gone AS (
       DELETE FROM "${table}" WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM "${table}" WHERE "tenantId" IS NOT NULL AND "tenantId" = ANY($1) LIMIT $2 FOR UPDATE))
       RETURNING ${dependent ? 'id' : '1'})
       ${dependent ? `, dependent AS (DELETE FROM ${dependent} = ANY(ARRAY(SELECT id FROM gone)))` : ''}
     SELECT FROM gone`,
    [ids, limit],
  )
  return rows.length
}

/** Blanks the tenants' events in the pages behind `after`. The other events keep their places, and so their cursors. */
export async function eraseEvents(tx: Transaction, ids: string[], after: number, pages: number): Promise<void> {
  await tx.query(
    `UPDATE "Event" SET events = (
       SELECT json_agg(CASE WHEN event->>-1 <> ALL($1) OR event->>-1 IS NULL THEN event END ORDER BY nth)
       FROM json_array_elements(events::json) WITH ORDINALITY page(event, nth))
     WHERE position > $2 AND position <= $2 + $3::int AND events ~ array_to_string($1::text[], '|')`,
    [ids, after, pages],
  )
}

export async function eraseTenants(tx: Transaction, ids: string[]): Promise<void> {
  await tx.query('DELETE FROM "Tenant" WHERE id = ANY($1) AND key IS NULL', [ids])
}
