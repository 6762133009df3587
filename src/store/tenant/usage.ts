import type { Sql } from '../../db/db.ts'
import { fireIdFloor } from '../../domain/ids.ts'
import type { UsagePeriod, UsageSum } from '../../domain/tenant/usage.ts'

/** Of a fire `f`. */
const OUTCOME = `coalesce(f."resultStatus"::text, 'HANDED_OFF')`
const RUN_MS = `greatest(0, 1000 * extract(epoch FROM
  coalesce(f."finishedAt", (SELECT "finishedAt" FROM "WorkflowRun" WHERE id = f."workflowRunId")) - f."startedAt"))`

/** Sums the tenants' fires among the rows `deleted`, in the statement that deletes them. */
export const keepUsageOf = (deleted: string): string => `
  INSERT INTO "Usage" (id, "tenantId", minute, outcome, fires, "runMs")
  SELECT min(id), "tenantId", date_trunc('minute', "scheduledFor"), ${OUTCOME}, count(*), sum(${RUN_MS})
  FROM ${deleted} f WHERE "tenantId" IS NOT NULL GROUP BY 2, 3, 4 ON CONFLICT DO NOTHING`

export const USAGE_COLUMNS =
  'id, "tenantId", "scheduledFor", "resultStatus", "startedAt", "finishedAt", "workflowRunId"'

/** For each tenant, its ended fires by outcome, whether they are kept or have been deleted. */
export async function sumUsage(sql: Sql, ids: readonly string[], { since, until }: UsagePeriod): Promise<UsageSum[][]> {
  const rows = await sql.query<UsageSum & { nth: number }>(
    `SELECT nth::int, sums.* FROM unnest($1::text[]) WITH ORDINALITY asked(tenant, nth), LATERAL (
       SELECT ${OUTCOME} AS outcome, count(*)::int AS fires, sum(${RUN_MS})::float8 AS "runMs" FROM "Fire" f
       WHERE "tenantId" = tenant AND id >= $2 AND id < $3 AND status IN ('FINISHED', 'HANDED_OFF') GROUP BY 1
       UNION ALL
       SELECT outcome, sum(fires)::int, sum("runMs") FROM "Usage"
       WHERE "tenantId" = tenant AND minute >= $4 AND minute < $5 GROUP BY 1) sums`,
    [ids, fireIdFloor(since), fireIdFloor(until), since, until],
  )
  return ids.map((_, index) => rows.filter(({ nth }) => nth === index + 1))
}

export async function countLiveJobsOfTenants(sql: Sql, ids: readonly string[]): Promise<number[]> {
  const rows = await sql.query<{ count: number }>(
    `SELECT (SELECT count(*)::int FROM "CronJob" WHERE "tenantId" = tenant AND "endedAt" IS NULL) AS count
     FROM unnest($1::text[]) WITH ORDINALITY asked(tenant, nth) ORDER BY nth`,
    [ids],
  )
  return rows.map(({ count }) => count)
}
