import { only, type Sql } from '../db/db.ts'
import type { Scope } from '../domain/access/scope.ts'
import { inScope, ownedBy, type ScopedTable } from './scope.ts'
import { Params } from './tables.ts'

const digestOf = (row: string, from: string) => `(SELECT sum(hashtextextended((${row})::text, 0)) FROM ${from})`

/** Changes with what a reader sees and no event tells of. It reads only tables that are small, or through an index. */
export async function readViewDigest(sql: Sql, scope: Scope, now: Date): Promise<string> {
  const params = new Params()
  const { tenantId, agentId, everyTenant } = scope
  const isOwn = ownedBy(tenantId, params)
  const inTable = (table: ScopedTable) => inScope(scope, table, params, 't') || 'true'
  const at = params.add(now)
  const parts = [
    '(SELECT suspended FROM "Cluster" WHERE id = 1)',
    digestOf(
      'id, name, role, "allowedTargets", "revokedAt"',
      `"Principal" t WHERE ${isOwn} AND ${inTable('Principal')}`,
    ),
    digestOf('id, name, revision, "changedSince"', `"Calendar" WHERE ${isOwn}`),
    digestOf('id, name, "maxRunning", "maxPerSecond"', `"Pool" WHERE ${isOwn}`),
    scope.workflows && digestOf('id, "updatedAt"', `"Workflow" WHERE ${isOwn}`),
    `(SELECT count(*) FROM "Confirmation" t
      WHERE status = 'PENDING' AND "expiresAt" <= ${at} AND ${inTable('Confirmation')})`,
    digestOf('id, until, reason', `"Mute" t WHERE until > ${at} AND ${inTable('Mute')}`),
    // An incident whose end was set ahead ends without an event, and then the next such end is another.
    `(SELECT min("endsAt") FROM "Incident" t WHERE "endsAt" > ${at} AND ${inTable('Incident')})`,
    tenantId && digestOf('quotas', `"Tenant" WHERE id = ${params.add(tenantId)}`),
    everyTenant && 'EXISTS (SELECT FROM "Tenant" WHERE key IS NOT NULL)',
    // An agent gets no event of a job that it may no longer see.
    agentId && digestOf('"lineageId"', `"CronJob" WHERE readers @> ARRAY[${params.add(agentId)}::text] AND ${isOwn}`),
  ]
  const text = `SELECT concat_ws(' ', ${parts.filter(Boolean).join(', ')}) AS digest`
  return only(await sql.query<{ digest: string }>(text, params.values)).digest
}
