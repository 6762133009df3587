import type { Sql } from '../../db/db.ts'
import { isEnabled, isFailing } from '../../domain/job/status.ts'
import type { Job } from '../../domain/model.ts'
import { JOBS } from '../tables.ts'

export interface WatchedJob {
  lineageId: string
  name: string
  enabled: boolean
  failing: boolean
  /** Of its last success, be that a fire or a workflow's run. */
  startedAt: Date | null
  finishedAt: Date | null
}

type Row = Job & Pick<WatchedJob, 'startedAt' | 'finishedAt'> & { total: number }

/** The oldest `limit` of the service's live jobs that have the label, and the number of them all. */
export async function findWatchedJobs(sql: Sql, label: string, limit: number, now: Date) {
  // The status is compared as text, so that the lineage's runs are searched, and not all that have succeeded.
  const rows = await sql.query<Row>(
    `SELECT job.*, success.* FROM (
       SELECT j."lineageId", name, state, "endedAt", failing, "troubledFireId", "firstLossAt", "lastSuccessId",
         (count(*) OVER ())::int AS total
       FROM ${JOBS} WHERE labels @> ARRAY[$1::text] AND "endedAt" IS NULL AND j."tenantId" IS NULL
       ORDER BY j."lineageId" LIMIT $2) job
     LEFT JOIN LATERAL (
       SELECT "startedAt", "finishedAt" FROM "Fire" WHERE id = job."lastSuccessId"
       UNION ALL (
         SELECT "createdAt", "finishedAt" FROM "WorkflowRun" run
         WHERE "lineageId" = job."lineageId" AND status::text = 'SUCCEEDED'
           AND (SELECT "backfillId" FROM "Fire" WHERE id = run."fireId") IS NULL
         ORDER BY id DESC LIMIT 1)
       ORDER BY "finishedAt" DESC LIMIT 1) success ON true`,
    [label, limit],
  )
  const jobs = rows.map((row): WatchedJob => ({ ...row, enabled: isEnabled(row), failing: isFailing(row, now) }))
  return { jobs, total: rows[0]?.total ?? 0 }
}
