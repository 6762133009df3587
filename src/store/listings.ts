import type { Scope } from '../domain/access/scope.ts'
import { troubledStatuses } from '../domain/fire/troubled.ts'
import { fireIdFloor } from '../domain/ids.ts'
import type { ConfirmationStatus } from '../domain/job/confirmation.ts'
import { ENDED_JOB_SHOWN_MS, type JobStatus, OVERDUE_AFTER_MS } from '../domain/job/status.ts'
import type { TargetKind } from '../domain/job/target.ts'
import type { BackfillStatus, FireStatus, ResultStatus, Role, WorkflowRunStatus } from '../domain/model.ts'
import { later, SECOND } from '../domain/time.ts'
import { usesCalendar } from './calendar/users.ts'
import type { Listing } from './pages.ts'
import { ownedBy, type ScopedTable } from './scope.ts'
import { JOB_COLUMNS, type Params } from './tables.ts'
import { TENANT_COLUMNS, TENANTS } from './tenant/tenants.ts'

/** A filter as GraphQL gives it: what is left out or null does not narrow. */
type Filter<T> = { [K in keyof T]?: T[K] | null }

const table = (name: ScopedTable, where: Listing['where'] = () => []): Listing => ({
  table: name,
  alias: 't',
  from: `"${name}" t`,
  columns: 't.*',
  where,
})

const jobs = (where: Listing['where']): Listing => ({
  table: 'CronJob',
  alias: 'j',
  // LEFT, so that a count which asks nothing of the lineage never reads it.
  from: `"CronJob" j LEFT JOIN "Lineage" l ON l."lineageId" = j."lineageId"`,
  columns: JOB_COLUMNS,
  where,
})

const tenants = (where: Listing['where']): Listing => ({
  ...table('Tenant', where),
  from: TENANTS,
  columns: TENANT_COLUMNS,
})

const atHome = (homeOnly: boolean, listing: Listing): Listing => ({ ...listing, homeOnly })

export function idListing(name: ScopedTable, ids: readonly string[]): Listing {
  const isAsked = (alias: string) => (params: Params) => [`${alias}.id = ANY(${params.add(ids)})`]
  if (name === 'CronJob') return jobs(isAsked('j'))
  return name === 'Tenant' ? tenants(isAsked('t')) : table(name, isAsked('t'))
}

const equals = (params: Params, column: string, value: unknown) => value != null && `${column} = ${params.add(value)}`

/** A single value is written as `=`, for which an index also gives the order. */
const oneOf = (params: Params, column: string, values?: unknown[] | null) =>
  values?.length === 1 ? equals(params, column, values[0]) : values && `${column} = ANY(${params.add(values)})`

const whether = (wanted: boolean | null | undefined, condition: () => string) =>
  wanted != null && (wanted ? `(${condition()})` : `(${condition()}) IS NOT TRUE`)

const anyOf = (conditions: string[]) => `(${conditions.join(' OR ') || 'false'})`

export const belongsToLineage = (lineageId: string) => `t."lineageId" = ${lineageId}`

const lineageOf = (cronJobId: string) => `(SELECT "lineageId" FROM "CronJob" WHERE id = ${cronJobId})`

export const belongsToJob = (id: string) => `${belongsToLineage(lineageOf(id))} AND t."cronJobId" = ${id}`

const ofJob = (params: Params, cronJobId?: string | null) =>
  cronJobId && belongsToLineage(lineageOf(params.add(cronJobId)))

function hasStatus(status: JobStatus): string {
  if (status === 'FIRING') return `j.state = 'ACTIVE' AND l."openFires" > 0`
  return status === 'ACTIVE' ? `j.state = 'DRAFT' OR j.state = 'ACTIVE' AND l."openFires" = 0` : `j.state = '${status}'`
}

/**
 * A condition on a job's lineage that few meet. Those are looked up first: statistics about them are soon out of date,
 * and the planner would otherwise walk every job. A tenant's own jobs are fewer still.
 */
const inTrouble = ({ tenantId }: Scope, condition: string) =>
  tenantId ? `(${condition})` : `j.id = ANY(ARRAY(SELECT "currentJobId" FROM "Lineage" WHERE ${condition}))`

export type JobFilter = Filter<{
  status: JobStatus[]
  enabled: boolean
  labels: string[]
  search: string
  name: string
  overdue: boolean
  dueWithinSeconds: number
  failing: boolean
  targetKind: TargetKind
  agentId: string
  conversationId: string
  calendarId: string
  includeReplaced: boolean
  includeTenants: boolean
}>

/** Neither has an index: one on the next fire would slow every tick. */
const jobSortKeys = {
  NEWEST: undefined,
  // The search text begins with the name in lower case.
  NAME: { type: 'string', sql: `split_part(j."searchText", E'\\n', 1)` },
  NEXT_FIRE: {
    type: 'number',
    sql: `coalesce(CASE WHEN j."endedAt" IS NULL THEN date_part('epoch', l."nextFireAt") END, 1e12)`,
  },
} as const

export type JobOrder = keyof typeof jobSortKeys

const hasLabels = (params: Params, column: string, labels: string[]) =>
  `${column} @> ${params.add(labels.map((label) => label.trim()))}`

export function jobListing(filter: JobFilter, now: Date, order: JobOrder = 'NEWEST'): Listing {
  const { status, labels, agentId, conversationId } = filter
  const words = filter.search?.toLowerCase().split(/\s+/).filter(Boolean) ?? []
  const homeOnly = !(filter.includeTenants ?? (filter.name ?? conversationId) == null)
  const listing = jobs((params, scope) => [
    !filter.includeReplaced && 'j."replacedById" IS NULL',
    status && anyOf(status.map(hasStatus)),
    status?.length === 1 && status[0] === 'FIRING' && 'j."lineageId" IN (SELECT "lineageId" FROM "Task")',
    whether(filter.enabled, () => `j.state = 'ACTIVE'`),
    labels?.length ? hasLabels(params, 'j.labels', labels) : null,
    ...words.map((word) => `strpos(j."searchText", ${params.add(word)}) > 0`),
    equals(params, 'j.name', filter.name?.trim()),
    equals(params, 'j."targetKind"', filter.targetKind),
    agentId && `j."targetKind" IN ('AGENT', 'COMMAND') AND j."targetRef" = ${params.add(agentId)}`,
    conversationId != null && `j."targetKind" = 'MESSAGE' AND j."targetRef" = ${params.add(conversationId.trim())}`,
    filter.calendarId && usesCalendar(params.add(filter.calendarId)),
    filter.dueWithinSeconds != null &&
      `j."endedAt" IS NULL
        AND coalesce(l."nextFireAt", l."resumeAt") <= ${params.add(later(now, filter.dueWithinSeconds * SECOND))}`,
    whether(filter.overdue, () => {
      const isLate = `"nextFireAt" IS NOT NULL AND "dueAt" < ${params.add(later(now, -OVERDUE_AFTER_MS))}`
      return `j.state = 'ACTIVE' AND ${filter.overdue ? inTrouble(scope, isLate) : isLate}`
    }),
    whether(filter.failing, () => {
      const isRecent = `j."endedAt" IS NULL OR greatest(j."endedAt", "firstLossAt") > ${params.add(later(now, -ENDED_JOB_SHOWN_MS))}`
      const isTroubled = '"troubledFireId" IS NOT NULL'
      return `${filter.failing ? inTrouble(scope, `failing OR ${isTroubled}`) : 'true'}
          AND j.state <> 'CANCELLED' AND (${isTroubled} OR failing AND (${isRecent}))`
    }),
  ])
  return { ...listing, homeOnly, sortKey: jobSortKeys[order] }
}

export const RUN_HAS_FAILED = `(SELECT status FROM "WorkflowRun" WHERE id = "workflowRunId") = 'FAILED'`

const TROUBLED_STATUSES = troubledStatuses.map((status) => `'${status}'`).join(', ')

export type FireFilter = Filter<{
  status: FireStatus[]
  resultStatus: ResultStatus[]
  labels: string[]
  includeRuns: boolean
  troubled: boolean
  manual: boolean
  backfillId: string
  since: Date
  until: Date
  includeReplaced: boolean
  cronJobId: string
}>

/** With `includeRuns`, a fire that was handed off is pending or running when its run is. */
function hasFireStatus(params: Params, { status, includeRuns }: FireFilter) {
  const own = oneOf(params, 'status', status)
  const open = status?.filter((each) => each === 'PENDING' || each === 'RUNNING')
  if (!includeRuns || !open?.length) return own
  // Open runs are few, and with an array each side of the OR has its index.
  return `(${own} OR id = ANY(ARRAY(SELECT "fireId" FROM "WorkflowRun" WHERE ${oneOf(params, 'status', open)})))`
}

function hasResult(params: Params, { resultStatus, includeRuns }: FireFilter) {
  const own = oneOf(params, '"resultStatus"', resultStatus)
  return includeRuns && resultStatus?.includes('FAILED')
    ? `(${own} OR status = 'HANDED_OFF' AND ${RUN_HAS_FAILED})`
    : own
}

export const fireListing = (filter: FireFilter): Listing =>
  table('Fire', (params) => [
    ofJob(params, filter.cronJobId),
    hasFireStatus(params, filter),
    filter.labels?.length
      ? `t."lineageId" IN (SELECT "lineageId" FROM "CronJob"
          WHERE "replacedById" IS NULL AND ${hasLabels(params, 'labels', filter.labels)})`
      : null,
    hasResult(params, filter),
    whether(
      filter.troubled,
      () => `"resultStatus" IN (${TROUBLED_STATUSES}) OR status = 'HANDED_OFF' AND ${RUN_HAS_FAILED}`,
    ),
    filter.manual != null && (filter.manual ? 'manual' : 'NOT manual'),
    filter.backfillId &&
      belongsToLineage(`(SELECT "lineageId" FROM "Backfill" WHERE id = ${params.add(filter.backfillId)})`),
    equals(params, '"backfillId"', filter.backfillId),
    filter.since && `id >= ${params.add(fireIdFloor(filter.since))}`,
    filter.until && `id < ${params.add(fireIdFloor(later(filter.until, 1)))}`,
    filter.includeReplaced === false &&
      (filter.cronJobId
        ? equals(params, '"cronJobId"', filter.cronJobId)
        : `(SELECT "replacedById" FROM "CronJob" WHERE id = t."cronJobId") IS NULL`),
  ])

export const messageListing = (conversationId: string): Listing =>
  atHome(
    true,
    table('Message', (params) => [equals(params, '"conversationId"', conversationId.trim())]),
  )

export const notificationListing = (cronJobId?: string | null): Listing =>
  table('Notification', (params) => [ofJob(params, cronJobId)])

export type IncidentFilter = Filter<{ cronJobId: string; open: boolean }>

export const incidentListing = (filter: IncidentFilter, now: Date): Listing =>
  table('Incident', (params) => [
    ofJob(params, filter.cronJobId),
    whether(filter.open, () => {
      const endsLater = `ending = 'ENDED' OR ending = 'RECOVERED' AND flapping`
      return `"endsAt" IS NULL OR "endsAt" > ${params.add(now)} AND (${endsLater})`
    }),
  ])

export const muteListing = (now: Date): Listing => table('Mute', (params) => [`until > ${params.add(now)}`])

export type RunFilter = Filter<{ workflowId: string; cronJobId: string; status: WorkflowRunStatus[] }>

export const runListing = (filter: RunFilter): Listing =>
  table('WorkflowRun', (params) => [
    ofJob(params, filter.cronJobId),
    equals(params, '"workflowId"', filter.workflowId),
    oneOf(params, 'status', filter.status),
  ])

export const backfillListing = (filter: Filter<{ cronJobId: string; status: BackfillStatus[] }>): Listing =>
  table('Backfill', (params) => [ofJob(params, filter.cronJobId), oneOf(params, 'status', filter.status)])

export type ConfirmationFilter = Filter<{ status: ConfirmationStatus[]; cronJobId: string }>

export function confirmationListing(filter: ConfirmationFilter, now: Date): Listing {
  function isIn(params: Params, status: ConfirmationStatus): string {
    if (status === 'APPROVED' || status === 'REJECTED') return `status = '${status}'`
    if (status === 'OBSOLETE') return `status = 'PENDING' AND obstacle IS NOT NULL`
    return `status = 'PENDING' AND obstacle IS NULL AND "expiresAt" ${status === 'PENDING' ? '>' : '<='} ${params.add(now)}`
  }
  return table('Confirmation', (params) => [
    ofJob(params, filter.cronJobId),
    filter.status && anyOf(filter.status.map((status) => isIn(params, status))),
  ])
}

export type PrincipalFilter = Filter<{ role: Role; name: string; includeRevoked: boolean; includeTenants: boolean }>

export const principalListing = (filter: PrincipalFilter): Listing =>
  atHome(
    !(filter.includeTenants ?? filter.name == null),
    table('Principal', (params) => [
      equals(params, 'role', filter.role),
      equals(params, 'name', filter.name?.trim()),
      !filter.includeRevoked && '"revokedAt" IS NULL',
    ]),
  )

export const sharedAgentListing = table('Principal', () => ['shared', '"revokedAt" IS NULL'])

export const workflowListing = atHome(true, table('Workflow'))

export const tenantListing = ({ key, search }: Filter<{ key: string; search: string }>): Listing =>
  tenants((params) => [
    equals(params, 'key', key?.trim()),
    search && `strpos(lower(key), lower(${params.add(search.trim())})) > 0`,
  ])

export const auditListing = table('AuditEntry')

export const channelListing = atHome(true, table('Channel'))

export const calendarListing = (tenantId: string | null): Listing =>
  table('Calendar', (params) => [ownedBy(tenantId, params)])

export const poolListing = (tenantId: string | null): Listing => table('Pool', (params) => [ownedBy(tenantId, params)])
