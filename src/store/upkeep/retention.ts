import { only, type Sql, type Transaction } from '../../db/db.ts'
import { keepUsageOf, USAGE_COLUMNS } from '../tenant/usage.ts'

/** Each of these deletes one small batch, never waits for a lock, and returns how many rows went. */

const count = async (tx: Transaction, statement: string, values: unknown[]) =>
  only(await tx.query<{ count: number }>(statement, values)).count

function deleteWhere(tx: Transaction, table: string, condition: string, value: unknown, limit: number) {
  return count(
    tx,
    `WITH gone AS (DELETE FROM "${table}" WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM "${table}" WHERE ${condition} LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1)
     SELECT count(*)::int FROM gone`,
    [value, limit],
  )
}

export const pruneKeys = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'IdempotencyKey', '"createdAt" < $1', before, limit)

export const pruneConfirmations = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Confirmation', 'coalesce("decidedAt", "expiresAt") < $1', before, limit)

export const pruneBackfills = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Backfill', '"finishedAt" < $1', before, limit)

export const pruneIncidents = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Incident', '"endsAt" < $1', before, limit)

export const pruneMutes = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Mute', 'until < $1', before, limit)

/** A loss that is stored while a channel is being deleted can leave one behind. */
export const pruneLoneNotices = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Notice', '"dueAt" < $1 AND "channelId" NOT IN (SELECT id FROM "Channel")', before, limit)

export const pruneTallies = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Tally', 'minute < $1', before, limit)

export const pruneUsage = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Usage', 'minute < $1', before, limit)

export const pruneTokens = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Token', '"expiresAt" < $1', before, limit)

/** Those of a fire go with it. */
export const pruneLoneNotifications = (tx: Transaction, before: Date, limit: number) =>
  deleteWhere(tx, 'Notification', '"fireId" IS NULL AND "createdAt" < $1', before, limit)

/** Deletes from the oldest end only, and raises the floor with it, so that the feed never has a hole. */
export function pruneEvents(tx: Transaction, before: Date, limit: number): Promise<number> {
  return count(
    tx,
    `WITH oldest AS (SELECT position, at FROM "Event" WHERE position IS NOT NULL ORDER BY position LIMIT $2),
       gone AS (DELETE FROM "Event" WHERE position < coalesce(
         (SELECT min(position) FROM oldest WHERE at >= $1), (SELECT max(position) + 1 FROM oldest)) RETURNING position),
       raised AS (UPDATE "Cluster" SET "feedFloor" = (SELECT max(position) FROM gone)
         WHERE id = 1 AND "feedFloor" < (SELECT max(position) FROM gone))
     SELECT count(*)::int FROM gone`,
    [before, limit],
  )
}

/** Deletes the fires that `candidates` selects, with all that hangs on them. */
const deleteFires = (candidates: string) => `
  WITH gone AS (DELETE FROM "Fire" WHERE id = ANY(ARRAY(${candidates})) RETURNING ${USAGE_COLUMNS}),
    usage AS (${keepUsageOf('gone')}),
    tries AS (DELETE FROM "Try" WHERE "fireId" = ANY(ARRAY(SELECT id FROM gone))),
    messages AS (DELETE FROM "Message" WHERE "fireId" = ANY(ARRAY(SELECT id FROM gone))),
    logs AS (UPDATE "Log" SET "isOrphan" = true WHERE "fireId" = ANY(ARRAY(SELECT id FROM gone))),
    runs AS (DELETE FROM "WorkflowRun" WHERE "fireId" = ANY(ARRAY(SELECT id FROM gone)) RETURNING id),
    steps AS (DELETE FROM "Step" WHERE "runId" = ANY(ARRAY(SELECT id FROM runs))),
    notifications AS (DELETE FROM "Notification" WHERE "fireId" = ANY(ARRAY(SELECT id FROM gone)))
  SELECT count(*)::int FROM gone`

const nthNewest = (offset: string) =>
  `(SELECT id FROM "Fire" WHERE "lineageId" = l."lineageId" ORDER BY id DESC OFFSET ${offset} LIMIT 1)`

export interface FireRetention {
  /** Fires that ended before this go, and so have an id below `belowId`. */
  before: Date
  belowId: string
  alwaysKept: number
}

/** The next lineages, in id order, that have had more fires than are always kept. A backfill needs its job's history. */
export async function findLongLineages(sql: Sql, after: string, alwaysKept: number, limit: number) {
  const rows = await sql.query<{ lineageId: string }>(
    `SELECT "lineageId" FROM "Lineage" WHERE "lineageId" > $1 AND "fireCount" > $2
       AND "lineageId" NOT IN (SELECT "lineageId" FROM "Backfill" WHERE "dueAt" IS NOT NULL) ORDER BY "lineageId" LIMIT $3`,
    [after, alwaysKept, limit],
  )
  return rows.map((row) => row.lineageId)
}

export function pruneOldFires(tx: Transaction, lineageIds: string[], keep: FireRetention, limit: number) {
  return count(
    tx,
    deleteFires(`SELECT f.id FROM "Lineage" l, LATERAL (
        SELECT id FROM "Fire" f WHERE f."lineageId" = l."lineageId" AND id < least($2, coalesce(${nthNewest('$4 - 1')}, ''))
          AND id IS DISTINCT FROM l."lastSuccessId" AND "lateRun" IS DISTINCT FROM 'RUNNING'
          AND coalesce(f."finishedAt", (SELECT "finishedAt" FROM "WorkflowRun" WHERE "fireId" = f.id)) < $3
        LIMIT $5) f
      WHERE l."lineageId" = ANY($1) AND (SELECT min(id) FROM "Fire" WHERE "lineageId" = l."lineageId") < $2 LIMIT $5`),
    [lineageIds, keep.belowId, keep.before, keep.alwaysKept, limit],
  )
}

export interface Surplus {
  lineageId: string
  /** The oldest of the fires that are kept whatever their result. */
  belowId: string
}

export function findSurpluses(tx: Transaction, lineageIds: string[], successesKept: number): Promise<Surplus[]> {
  return tx.query(
    `SELECT * FROM (SELECT "lineageId", ${nthNewest('$2 - 1')} AS "belowId" FROM "Lineage" l
       WHERE "lineageId" = ANY($1) AND "fireCount" > $2 OFFSET 0) s WHERE "belowId" IS NOT NULL`,
    [lineageIds, successesKept],
  )
}

export function pruneSurplus(tx: Transaction, { lineageId, belowId }: Surplus, limit: number): Promise<number> {
  return count(
    tx,
    deleteFires(`SELECT id FROM "Fire" f WHERE "lineageId" = $1 AND id < $2
      AND ("resultStatus" = 'SUCCESS' OR (SELECT status FROM "WorkflowRun" WHERE id = f."workflowRunId") = 'SUCCEEDED')
      AND id IS DISTINCT FROM (SELECT "lastSuccessId" FROM "Lineage" WHERE "lineageId" = $1) ORDER BY id DESC LIMIT $3`),
    [lineageId, belowId, limit],
  )
}

/**
 * Deletes lineages whose job reached `state` before `before`.
 * A completed job that a file lists stays, or applying that file would create it again.
 */
export async function pruneEndedJobs(
  tx: Transaction,
  state: 'COMPLETED' | 'CANCELLED',
  before: Date,
  limit: number,
): Promise<number> {
  const lineages = await tx.query<{ lineageId: string }>(
    `SELECT l."lineageId" FROM "CronJob" j JOIN "Lineage" l ON l."lineageId" = j."lineageId"
     WHERE j.state = '${state}' AND j."endedAt" < $1 AND j."replacedById" IS NULL
       AND NOT EXISTS (SELECT FROM "Task" WHERE "lineageId" = l."lineageId")
       AND (j.state = 'CANCELLED' OR l."lastFile" IS NULL
         AND (j."dedupeKey" IS NULL OR NOT EXISTS (SELECT FROM unnest(j.labels) label WHERE label LIKE 'file:%')))
     ORDER BY j.id LIMIT $2 FOR UPDATE OF l SKIP LOCKED`,
    [before, limit],
  )
  if (lineages.length === 0) return 0
  const ids = lineages.map((row) => row.lineageId)
  await deleteLineages(tx, ids, limit)
  return ids.length
}

/** Deletes up to `limit` fires of locked lineages, and the rest once none is left. Says whether they are gone. */
export async function deleteLineages(tx: Transaction, ids: string[], limit: number): Promise<boolean> {
  const fires = await count(tx, deleteFires('SELECT id FROM "Fire" WHERE "lineageId" = ANY($1) LIMIT $2'), [ids, limit])
  if (fires === limit) return false
  const tables = [
    'CronJob',
    'Lineage',
    'AuditEntry',
    'Notification',
    'Incident',
    'Mute',
    'RunWatch',
    'Confirmation',
    'Backfill',
    'LogCounter',
  ]
  const deletes = tables.map((table) => `"gone${table}" AS (DELETE FROM "${table}" WHERE "lineageId" = ANY($1))`)
  // A log may have been begun while the fires were being deleted.
  await tx.query(`WITH ${deletes.join(', ')} UPDATE "Log" SET "isOrphan" = true WHERE "lineageId" = ANY($1)`, [ids])
  return true
}
