import type { Scope } from '../domain/access/scope.ts'
import { Params } from './tables.ts'

/** False where the scope leaves out no row. */
type Condition = (scope: Scope, params: Params, alias: string) => string | false

/** Only the newest job of a lineage has readers. */
const ofCoveredJobs: Condition = ({ agentId }, params, alias) =>
  agentId !== null &&
  `${alias}."lineageId" IN (SELECT "lineageId" FROM "CronJob" WHERE readers @> ARRAY[${params.add(agentId)}::text])`

/** Which rows of each table lie in a scope. A table that is missing here cannot be listed. */
const conditions = {
  CronJob: ofCoveredJobs,
  Fire: ofCoveredJobs,
  Message: ofCoveredJobs,
  WorkflowRun: ofCoveredJobs,
  Confirmation: ofCoveredJobs,
  Notification: ofCoveredJobs,
  AuditEntry: ofCoveredJobs,
  Principal: ({ agentId }, params, alias) => agentId !== null && `${alias}.id = ${params.add(agentId)}`,
  Workflow: ({ workflows }) => !workflows && 'false',
  Channel: ({ channels }) => !channels && 'false',
} satisfies Record<string, Condition>

export type ScopedTable = keyof typeof conditions

export const inScope = (scope: Scope, table: ScopedTable, params: Params, alias: string): string | false =>
  conditions[table](scope, params, alias)

export const coversTable = (scope: Scope, table: ScopedTable): boolean => !inScope(scope, table, new Params(), 't')
