import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { LogChunk } from '../../domain/log/append.ts'
import { Params } from '../tables.ts'

/** The logs of a lineage or of one of its fires, perhaps of one step or try. */
export interface LogSelection {
  lineageId: string
  fireId?: string
  step?: string | null
  attempt?: number | null
}

export interface LogSlice {
  after?: number
  before?: number
  end: 'oldest' | 'newest'
  limit: number
  /** It ends with the chunk that reaches this. */
  bytes: number
}

export interface LogPage {
  /** Oldest first. */
  chunks: LogChunk[]
  /** Whether there are more, further from the end at which it began. */
  hasMore: boolean
}

export async function readChunks(sql: Sql, selection: LogSelection, slice: LogSlice): Promise<LogPage> {
  const params = new Params()
  const { lineageId, fireId, step, attempt } = selection
  const conditions = [
    fireId ? `"fireId" = ${params.add(fireId)}` : `"lineageId" = ${params.add(lineageId)}`,
    step != null && `step = ${params.add(step)}`,
    attempt != null && `attempt = ${params.add(attempt)}`,
    slice.after !== undefined && `position > ${params.add(slice.after)}`,
    slice.before !== undefined && `position < ${params.add(slice.before)}`,
  ]
  const order = `ORDER BY position ${slice.end === 'newest' ? 'DESC' : ''}`
  const limit = params.add(slice.limit)
  const rows = await sql.query<LogChunk & { hasMore: boolean }>(
    `SELECT * FROM (
       SELECT *, sum(bytes) OVER w - bytes AS passed, row_number() OVER w AS nth, lead(true, 1, false) OVER w AS "hasMore"
       FROM (SELECT * FROM "LogChunk" WHERE ${conditions.filter(Boolean).join(' AND ')} ${order} LIMIT ${limit}::int + 1) c
       WINDOW w AS (${order})) c
     WHERE passed < ${params.add(slice.bytes)} AND nth <= ${limit}::int ${order}`,
    params.values,
  )
  const hasMore = rows.at(-1)?.hasMore ?? false
  return { chunks: slice.end === 'newest' ? rows.reverse() : rows, hasMore }
}

/** Up to 8 MiB. */
const CHUNKS_PER_BATCH = 250

/** Deletes one batch of what is left of the logs of deleted fires, and returns how many rows went. */
export async function pruneOrphanLogs(tx: Transaction): Promise<number> {
  const rows = await tx.query<{ count: number }>(
    `WITH orphans AS (SELECT id FROM "Log" WHERE "isOrphan" LIMIT $1 FOR UPDATE SKIP LOCKED),
       chunks AS (DELETE FROM "LogChunk" WHERE ctid = ANY(ARRAY(
         SELECT ctid FROM "LogChunk" WHERE "logId" = ANY(ARRAY(SELECT id FROM orphans)) LIMIT $1)) RETURNING 1),
       logs AS (DELETE FROM "Log" WHERE id = ANY(ARRAY(SELECT id FROM orphans))
         AND (SELECT count(*) FROM chunks) < $1 RETURNING 1)
     SELECT ((SELECT count(*) FROM chunks) + (SELECT count(*) FROM logs))::int AS count`,
    [CHUNKS_PER_BATCH],
  )
  return only(rows).count
}
