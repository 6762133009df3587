import type { Transaction } from '../../db/db.ts'
import type { Target } from '../../domain/job/target.ts'
import { type Addition, addTo, type Log, type LogChunk, middleOf } from '../../domain/log/append.ts'
import { storableText } from '../../domain/storable.ts'
import { fireIdOfTask } from '../../domain/task/task.ts'
import type { LogCounter } from '../../generated/client.ts'
import { secretsOf } from '../../shipping/mask.ts'
import { byId, distinct } from '../tables.ts'
import { Writes } from '../writes.ts'

/** The fire or step that a log is for. */
export interface Writer extends Pick<LogChunk, 'fireId' | 'lineageId' | 'tenantId' | 'step' | 'attempt'> {
  id: string
  claimHash: string | null
  target: Target
}

export interface Append extends Addition {
  /** The id of a fire or a step. */
  workId: string
  /** By default the latest try. */
  attempt?: number
  /** Whose bytes `offset` counts. Each sender has a log of its own. By default, the try. */
  sender?: string
  /** What to mask beside the target's own secrets. */
  secrets?: string[]
  admits?(writer: Writer): boolean
}

/** Keeps their fires from being deleted, which holds up no other change to them. */
async function lockWriters(tx: Transaction, ids: string[]): Promise<Map<string, Writer>> {
  const rows = await tx.query<Writer>(
    `SELECT w.id, f.id AS "fireId", f."lineageId", f."tenantId", s.name AS step,
       greatest(coalesce(s.attempts, f.attempts), 1) AS attempt, coalesce(s.target, j.target) AS target,
       CASE WHEN s.id IS NULL THEN f."claimHash" ELSE s."claimHash" END AS "claimHash"
     FROM unnest($1::text[], $2::text[]) w(id, "fireId") JOIN "Fire" f ON f.id = w."fireId"
       JOIN "Lineage" l ON l."lineageId" = f."lineageId" JOIN "CronJob" j ON j.id = f."cronJobId"
       LEFT JOIN "Step" s ON s.id = w.id
     WHERE w.id IN (f.id, s.id) FOR KEY SHARE OF f`,
    [ids, ids.map(fireIdOfTask)],
  )
  return byId(rows)
}

async function lockCounters(tx: Transaction, writers: Writer[]): Promise<Map<string, LogCounter>> {
  const rows = await tx.query<LogCounter>(
    `INSERT INTO "LogCounter" AS c ("lineageId", "tenantId", position)
     SELECT DISTINCT *, 0 FROM unnest($1::text[], $2::text[]) ORDER BY 1
     ON CONFLICT ("lineageId") DO UPDATE SET position = c.position RETURNING *`,
    [writers.map(({ lineageId }) => lineageId), writers.map(({ tenantId }) => tenantId)],
  )
  return new Map(rows.map((counter) => [counter.lineageId, counter]))
}

/** The first chunk of each tail then says how much is missing before it. */
async function dropMiddles(tx: Transaction, middles: ReturnType<typeof middleOf>): Promise<void> {
  if (middles.length === 0) return
  await tx.query(
    `WITH m AS (SELECT * FROM json_to_recordset($1) m(id text, "headEnd" int, "from" float8, until float8)),
       gone AS (DELETE FROM "LogChunk" c USING m
         WHERE c."logId" = m.id AND c.start BETWEEN m."from" AND m.until AND c.start + c.bytes <= m.until)
     UPDATE "LogChunk" c SET dropped = c.start - m."headEnd" FROM m, LATERAL (
       SELECT "lineageId", position FROM "LogChunk" WHERE "logId" = m.id AND start >= m."from" AND start + bytes > m.until
       ORDER BY start, position LIMIT 1) tail
     WHERE (c."lineageId", c.position) = (tail."lineageId", tail.position)`,
    [JSON.stringify(middles)],
  )
}

const variablesOf = (target: Target) => ('env' in target ? target.env : 'headers' in target ? target.headers : [])

const newLog = (id: string, { fireId, lineageId, tenantId }: Writer): Log => ({
  ...{ id, fireId, lineageId, tenantId },
  ...{ received: 0, size: 0, headEnd: 0, held: '', isOrphan: false },
})

/** Stores the appends in order. For each it gives how far its log has come, or undefined if it was not admitted. */
export async function writeLogs(tx: Transaction, appends: Append[]): Promise<(number | undefined)[]> {
  const writers = await lockWriters(tx, distinct(appends.map(({ workId }) => workId)))
  const placed = appends.map((append) => {
    const writer = writers.get(append.workId)
    if (!writer || append.admits?.(writer) === false) return undefined
    const attempt = append.attempt ?? writer.attempt
    return { append, writer, attempt, logId: `${writer.id} ${append.sender ?? attempt}` }
  })
  const admitted = distinct(placed)
  if (admitted.length === 0) return []
  const counters = await lockCounters(tx, distinct(admitted.map(({ writer }) => writer)))
  const ids = admitted.map(({ logId }) => logId)
  const stored = await tx.query<Log>('SELECT * FROM "Log" WHERE id = ANY($1)', [ids])
  const sizes = new Map(stored.map(({ id, size }) => [id, size]))
  const logs = byId(stored)
  const chunks: LogChunk[] = []

  const answers = placed.map((one) => {
    const counter = counters.get(one?.writer.lineageId ?? '')
    if (!one || !counter) return undefined
    const { append, writer, attempt, logId } = one
    const { fireId, lineageId, tenantId, step, target } = writer
    const log = logs.get(logId) ?? newLog(logId, writer)
    logs.set(logId, log)
    const secrets = distinct([...secretsOf(variablesOf(target)), ...(append.secrets ?? [])])
    for (const piece of addTo(log, { ...append, text: storableText(append.text, Infinity) }, secrets)) {
      const position = ++counter.position
      chunks.push({ ...piece, logId, fireId, lineageId, tenantId, step, attempt, position, at: tx.now })
      tx.hints.add(`log:${lineageId}`)
    }
    return log.received
  })

  const writes = new Writes()
  const all = [...logs.values()]
  const added = all.filter(({ id }) => !sizes.has(id))
  writes.insert('Log', added)
  writes.update('Log', ['id', 'received', 'size', 'headEnd', 'held'], stored)
  writes.update('LogCounter', ['lineageId', 'position', 'tenantId'], [...counters.values()])
  writes.insert('LogChunk', chunks)
  await writes.run(tx)
  const middles = all.flatMap((log) => middleOf(log, sizes.get(log.id) ?? 0))
  await dropMiddles(tx, middles)
  return answers
}
