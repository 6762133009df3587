import type { Sql, Transaction } from '../../db/db.ts'
import { coversAllJobs, type Scope } from '../../domain/access/scope.ts'
import type { Period, Sum } from '../../domain/fire/statistics.ts'
import { fireIdFloor } from '../../domain/ids.ts'
import { RUN_HAS_FAILED } from '../listings.ts'
import { inScope } from '../scope.ts'
import { Params } from '../tables.ts'

const bucketOf = (time: string, { since, bucketMs }: Period, params: Params) =>
  `floor(extract(epoch FROM ${time} - ${params.add(since)}) * 1000 / ${params.add(bucketMs)})::int AS bucket`

function sumFires<Extra>(
  sql: Sql,
  scope: Scope,
  period: Period,
  params: Params,
  where = 'true',
  groupBy: string[] = [],
) {
  const lateness = `CASE WHEN "startedAt" IS NOT NULL AND calls->'monitor' IS NULL
    THEN greatest(0, extract(epoch FROM "startedAt" - "dueAt") * 1000) END`
  const end = `CASE WHEN status = 'FINISHED' THEN "finishedAt"
    ELSE (SELECT "finishedAt" FROM "WorkflowRun" WHERE id = "workflowRunId") END`
  const took = `nullif(greatest(0, extract(epoch FROM ${end} - "startedAt") * 1000), 0)`
  return sql.query<Sum & Extra>(
    `SELECT ${[bucketOf('"scheduledFor"', period, params), ...groupBy].join(', ')},
       coalesce("resultStatus"::text, CASE WHEN ${RUN_HAS_FAILED} THEN 'RUN_FAILED' ELSE 'HANDED_OFF' END) AS outcome,
       count(*)::int AS fires, count(${lateness})::int AS started,
       coalesce(sum(${lateness}), 0)::float8 AS "latenessSumMs", max(${lateness})::float8 AS "latenessMaxMs",
       count(${took})::int AS timed, coalesce(sum(${took}), 0)::float8 AS "runSumMs", max(${took})::float8 AS "runMaxMs"
     FROM "Fire" t WHERE ${where} AND ${inScope(scope, 'Fire', params, 't') || 'true'}
       AND status IN ('FINISHED', 'HANDED_OFF')
       AND id >= ${params.add(fireIdFloor(period.since))} AND id < ${params.add(fireIdFloor(period.until))}
     GROUP BY ${['bucket', 'outcome', ...groupBy].join(', ')}`,
    params.values,
  )
}

export function sumLineages(sql: Sql, scope: Scope, period: Period, lineageIds: readonly string[]) {
  const params = new Params()
  const where = `"lineageId" = ANY(${params.add(lineageIds)})`
  return sumFires<{ lineageId: string }>(sql, scope, period, params, where, ['"lineageId"'])
}

/** Every fire in the scope. If that is all of them, the tallies have already summed them. */
export function sumEverything(sql: Sql, scope: Scope, period: Period): Promise<Sum[]> {
  const params = new Params()
  if (!coversAllJobs(scope)) return sumFires(sql, scope, period, params)
  return sql.query(
    `SELECT ${bucketOf('minute', period, params)}, outcome, sum(fires)::int AS fires, sum(started)::int AS started,
       sum("latenessSumMs") AS "latenessSumMs", max("latenessMaxMs") AS "latenessMaxMs",
       sum(timed)::int AS timed, sum("runSumMs") AS "runSumMs", max("runMaxMs") AS "runMaxMs"
     FROM "Tally" WHERE minute >= $1 AND minute < ${params.add(period.until)} GROUP BY bucket, outcome`,
    params.values,
  )
}

export async function mergeFreshTallies(tx: Transaction): Promise<void> {
  await tx.query(
    `WITH taken AS (
       DELETE FROM "Tally" WHERE id IN (SELECT id FROM "Tally" WHERE fresh FOR UPDATE SKIP LOCKED) RETURNING *)
     INSERT INTO "Tally" (id, minute, outcome, fires, started, "latenessSumMs", "latenessMaxMs", fresh,
       timed, "runSumMs", "runMaxMs")
     SELECT min(id) || '+', minute, outcome, sum(fires), sum(started), sum("latenessSumMs"), max("latenessMaxMs"), false,
       sum(timed), sum("runSumMs"), max("runMaxMs")
     FROM taken GROUP BY minute, outcome`,
  )
}
