/** Each filter of the API, beside the SQL condition that a person would write for it. */
export type Filters = Record<string, (known: Known) => [filter: object, condition: string]>

export interface Known {
  jobId: string
  agentId: string
  /** A span in the middle of the history, as times and as the fire ids that bound it. */
  span: { since: Date; until: Date; fromId: string; toId: string }
}

export const fires = {
  field: 'fires',
  filterType: 'FireFilter',
  selection: 'id scheduledFor manual status startedAt finishedAt delivery { status attempts } result { status reason }',
  sql: (condition: string) => `
    SELECT id, "scheduledFor", manual, status, "startedAt", "finishedAt", "deliveryStatus", attempts, result
    FROM "Fire" WHERE ${condition} ORDER BY id DESC LIMIT 50`,
  filters: {
    'no filter': () => [{}, 'true'],
    finished: () => [{ status: ['FINISHED'] }, `status = 'FINISHED'`],
    'open (none are)': () => [{ status: ['PENDING', 'RUNNING'] }, `status IN ('PENDING', 'RUNNING')`],
    succeeded: () => [{ resultStatus: ['SUCCESS'] }, `"resultStatus" = 'SUCCESS'`],
    'failed or timed out': () => [{ resultStatus: ['FAILED', 'TIMEOUT'] }, `"resultStatus" IN ('FAILED', 'TIMEOUT')`],
    troubled: () => [
      { troubled: true },
      `"resultStatus" IN ('FAILED', 'TIMEOUT', 'UNKNOWN') OR id IN (SELECT "fireId" FROM "WorkflowRun" WHERE status = 'FAILED')`,
    ],
    manual: () => [{ manual: true }, 'manual'],
    'by label': () => [
      { labels: ['team-7'] },
      `"lineageId" IN (SELECT "lineageId" FROM "CronJob" WHERE "replacedById" IS NULL AND labels @> '{team-7}')`,
    ],
    'in a span': ({ span: { since, until, fromId, toId } }) => [
      { since, until },
      `id >= '${fromId}' AND id < '${toId}'`,
    ],
    'of a job': ({ jobId }) => [{ cronJobId: jobId }, `"lineageId" = '${jobId}'`],
    'of one version': ({ jobId }) => [
      { cronJobId: jobId, includeReplaced: false },
      `"lineageId" = '${jobId}' AND "cronJobId" = '${jobId}'`,
    ],
  } satisfies Filters,
}

const current = (condition: string) => `"replacedById" IS NULL AND ${condition}`

export const jobs = {
  field: 'cronJobs',
  filterType: 'CronJobFilter',
  selection: 'id name labels status nextFireAt runCount schedule { ... on CronSchedule { expression timezone } }',
  sql: (condition: string) => `
    SELECT id, name, labels, state, "openFires", "nextFireAt", "runCount", schedule
    FROM "CronJob" JOIN "Lineage" USING ("lineageId") WHERE ${condition} ORDER BY id DESC LIMIT 50`,
  filters: {
    'no filter': () => [{}, current('true')],
    'with replaced ones': () => [{ includeReplaced: true }, 'true'],
    paused: () => [{ status: ['PAUSED'] }, `state = 'PAUSED'`],
    enabled: () => [{ enabled: true }, `state = 'ACTIVE'`],
    'by label': () => [{ labels: ['team-7'] }, current(`labels @> '{team-7}'`)],
    'by search': () => [{ search: 'job-1' }, current(`"searchText" LIKE '%job-1%'`)],
    'by name': () => [{ name: 'job-42' }, current(`name = 'job-42'`)],
    'overdue (none are)': () => [{ overdue: true }, current(`"dueAt" < now() - interval '1 minute'`)],
    failing: () => [{ failing: true }, `id = "currentJobId" AND failing AND state <> 'CANCELLED'`],
    'of an agent': ({ agentId }) => [{ agentId }, current(`"targetRef" = '${agentId}'`)],
    'of a conversation': () => [{ conversationId: 'team' }, current(`"targetRef" = 'team'`)],
    'by kind of target': () => [{ targetKind: 'MESSAGE' }, current(`"targetKind" = 'MESSAGE'`)],
  } satisfies Filters,
}

const jobsBy = (orderBy: string, key: string) => ({
  ...jobs,
  orderBy,
  sql: (condition: string) => jobs.sql(condition).replace('id DESC', `${key}, id`),
  filters: { [`in the order ${orderBy}`]: jobs.filters['no filter'] },
})

export const orderedJobs = [jobsBy('NAME', 'lower(name)'), jobsBy('NEXT_FIRE', '"nextFireAt"')]
