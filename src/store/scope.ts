import type { Scope } from '../domain/access/scope.ts'
import { Params } from './tables.ts'

/** False where the scope leaves out no row. */
type Condition = (scope: Scope, params: Params, alias: string) => string | false

/** Two texts, so that even a prepared statement uses the partial index that fits. */
export const ownedBy = (tenantId: string | null, params: Params, column = '"tenantId"'): string =>
  tenantId === null ? `${column} IS NULL` : `${column} = ${params.add(tenantId)}`

/** For ON CONFLICT, in a table whose names are unique for each owner. */
export const sameName = (tenantId: string | null): string =>
  tenantId === null ? '(name) WHERE "tenantId" IS NULL' : '("tenantId", name) WHERE "tenantId" IS NOT NULL'

const ofCoveredOwners: Condition = ({ tenantId, everyTenant, deletedTenantIds }, params, alias) => {
  const column = `${alias}."tenantId"`
  if (!everyTenant) return ownedBy(tenantId, params, column)
  return deletedTenantIds.length > 0 && `(${column} IS NULL OR ${column} <> ALL(${params.add(deletedTenantIds)}))`
}

/** Only the newest job of a lineage has readers. */
const ofCoveredJobs: Condition = ({ agentId, tenantId }, params, alias) =>
  agentId !== null &&
  `${alias}."lineageId" IN (SELECT "lineageId" FROM "CronJob"
    WHERE readers @> ARRAY[${params.add(agentId)}::text] AND ${ownedBy(tenantId, params)})`

/** Which of an owner's rows of each table lie in a scope. A table that is missing here cannot be listed. */
const conditions = {
  CronJob: ofCoveredJobs,
  Fire: ofCoveredJobs,
  Message: ofCoveredJobs,
  WorkflowRun: ofCoveredJobs,
  Confirmation: ofCoveredJobs,
  Backfill: ofCoveredJobs,
  Notification: ofCoveredJobs,
  Incident: ofCoveredJobs,
  Mute: ofCoveredJobs,
  AuditEntry: ofCoveredJobs,
  Principal: ({ agentId }, params, alias) => agentId !== null && `${alias}.id = ${params.add(agentId)}`,
  Workflow: ({ workflows }, _, alias) => (workflows ? `${alias}."deletedAt" IS NULL` : 'false'),
  Calendar: () => false,
  Pool: () => false,
  Channel: ({ channels }) => !channels && 'false',
} satisfies Record<string, Condition>

export type ScopedTable = keyof typeof conditions | 'Tenant'

/** No table can opt out of the condition on its owner: one without a `tenantId` fails on its first read by a tenant. */
export function inScope(scope: Scope, table: ScopedTable, params: Params, alias: string): string | false {
  if (table === 'Tenant') {
    return `${alias}.key IS NOT NULL${scope.operator ? '' : ` AND ${ownedBy(scope.tenantId, params, `${alias}.id`)}`}`
  }
  const both = [ofCoveredOwners, conditions[table]].map((condition) => condition(scope, params, alias))
  const own = both.filter(Boolean).join(' AND ') || false
  return table === 'Principal' && scope.tenantId ? `(${own} OR ${alias}.shared)` : own
}

export const coversTable = (scope: Scope, table: ScopedTable): boolean => !inScope(scope, table, new Params(), 't')
