import { only, type Sql, type Transaction } from '../../db/db.ts'
import { LONGEST_WAIT_MS, type Turn } from '../../domain/backfill/advance.ts'
import { fireIdFloor } from '../../domain/ids.ts'
import type { Backfill, BackfillSpan, Job } from '../../domain/model.ts'
import { later } from '../../domain/time.ts'

/** Of a fire `f` with its run `r`. */
const FIRES = `"Fire" f LEFT JOIN "WorkflowRun" r ON r.id = f."workflowRunId"`
const HAS_SUCCEEDED = `(f."resultStatus" IN ('SUCCESS', 'PARTIAL') OR r.status = 'SUCCEEDED'
  OR f."lateResult"->>'status' IN ('SUCCESS', 'PARTIAL'))`
const IS_AT_WORK = `(f.status IN ('PENDING', 'RUNNING') OR r.status IN ('PENDING', 'RUNNING') OR f."lateRun" = 'RUNNING')`

const floorOf = (time: number) => fireIdFloor(new Date(time))

/** The times in the span for which a fire has succeeded. */
export async function findSuccesses(sql: Sql, { lineageId }: Job, { from, until }: BackfillSpan): Promise<number[]> {
  const rows = await sql.query<{ at: Date }>(
    `SELECT DISTINCT f."scheduledFor" AS at FROM ${FIRES}
     WHERE f."lineageId" = $1 AND f.id >= $2 AND f.id < $3 AND ${HAS_SUCCEEDED}`,
    [lineageId, floorOf(from), floorOf(until)],
  )
  return rows.map(({ at }) => +at)
}

/** The time from which retention has left the job's history whole. Null if it has deleted nothing. */
export async function findKeptSince(sql: Sql, job: Job, keep: { since: Date; newest: number }): Promise<Date | null> {
  const rows = await sql.query<{ at: Date | null }>(
    `SELECT CASE WHEN count(*) < $2 THEN greatest($3::timestamptz,
       (SELECT "scheduledFor" FROM "Fire" WHERE "lineageId" = $1 ORDER BY id DESC OFFSET $4 - 1 LIMIT 1)) END AS at
     FROM "Fire" WHERE "lineageId" = $1`,
    [job.lineageId, job.fireCount, keep.since, keep.newest],
  )
  return only(rows).at
}

export async function findRunningBackfill(sql: Sql, { lineageId }: Job): Promise<Backfill | undefined> {
  const text = `SELECT * FROM "Backfill" WHERE "lineageId" = $1 AND status = 'RUNNING'`
  return (await sql.query<Backfill>(text, [lineageId]))[0]
}

type Due = Pick<Backfill, 'id' | 'lineageId'> & { dueAt: Date }

/** The unfinished ones, by their next turns. One that lies too far ahead was set before the clock jumped back. */
export function findNextBackfills(sql: Sql, now: Date, limit: number): Promise<Due[]> {
  return sql.query(
    `SELECT id, "lineageId", CASE WHEN "dueAt" > $2 THEN $1 ELSE "dueAt" END AS "dueAt" FROM "Backfill"
     WHERE "dueAt" IS NOT NULL AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1) ORDER BY 3 LIMIT $3`,
    [now, later(now, 2 * LONGEST_WAIT_MS), limit],
  )
}

/** Fills in what is known of the turns' occurrences. */
export async function loadKnownFires(tx: Transaction, turns: Turn[]): Promise<void> {
  const rows = await tx.query<{ nth: number; at: Date; isAtWork: boolean | null }>(
    `SELECT nth::int, f."scheduledFor" AS at, bool_or(${IS_AT_WORK}) AS "isAtWork"
     FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY span(lineage, first, beyond, nth), ${FIRES}
     WHERE f."lineageId" = lineage AND f.id >= first AND f.id < beyond AND (${HAS_SUCCEEDED} OR ${IS_AT_WORK})
     GROUP BY 1, 2`,
    [
      turns.map(({ job }) => job.lineageId),
      turns.map(({ times }) => floorOf(times[0] ?? 0)),
      turns.map(({ times }) => floorOf((times.at(-1) ?? 0) + 1)),
    ],
  )
  for (const { nth, at, isAtWork } of rows) turns[nth - 1]?.known.set(+at, isAtWork ? 'AT_WORK' : 'SUCCEEDED')
}
