import { only, type Sql, type Transaction } from '../db/db.ts'
import type { Worker } from '../domain/agent-run.ts'
import type { EntryRef } from './work.ts'

export interface Wanted {
  agentId: string
  kind: 'AGENT' | 'COMMAND'
  labels: string[]
}

const UNCLAIMED = `"Outbox" o JOIN "Lineage" l ON l."lineageId" = o."lineageId"
  WHERE o."agentId" = $1 AND o.lane = $2 AND o."workerName" IS NULL
    AND (cardinality($3::text[]) = 0 OR (SELECT labels FROM "CronJob" WHERE id = l."currentJobId") @> $3)
    AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)`

/** Locks the agent's oldest waiting fires, passing over those that another worker is claiming. */
export function lockUnclaimed(tx: Transaction, { agentId, kind, labels }: Wanted, limit: number): Promise<EntryRef[]> {
  return tx.query(`SELECT o.id, o."lineageId" FROM ${UNCLAIMED} ORDER BY o.id LIMIT $4 FOR UPDATE OF l SKIP LOCKED`, [
    agentId,
    kind,
    labels,
    limit,
  ])
}

export async function hasUnclaimed(tx: Transaction, { agentId, kind, labels }: Wanted): Promise<boolean> {
  return (await tx.query(`SELECT FROM ${UNCLAIMED} LIMIT 1`, [agentId, kind, labels])).length > 0
}

/** The length of each fire's result, without reading it. */
export async function measureResults(sql: Sql, fireIds: string[]): Promise<Map<string, number>> {
  const rows = await sql.query<{ id: string; bytes: number }>(
    'SELECT id, octet_length(concat(result, "lateResult")) AS bytes FROM "Fire" WHERE id = ANY($1)',
    [fireIds],
  )
  return new Map(rows.map(({ id, bytes }) => [id, bytes]))
}

/** The claims of an earlier process that went by this worker's name. */
export function findPredecessorsClaims(tx: Transaction, agentId: string, worker: Worker): Promise<EntryRef[]> {
  return tx.query(
    'SELECT id, "lineageId" FROM "Outbox" WHERE "agentId" = $1 AND "workerName" = $2 AND fingerprint <> $3',
    [agentId, worker.workerName, worker.startFingerprint],
  )
}

export function findEntriesToJudge(tx: Transaction, limit: number): Promise<EntryRef[]> {
  return tx.query(
    `SELECT id, "lineageId" FROM "Outbox" WHERE "checkAt" <= $1 AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     ORDER BY "checkAt" LIMIT $2`,
    [tx.now, limit],
  )
}

export async function judgeWaitingFiresNow(sql: Sql, agentId: string, now: Date): Promise<void> {
  await sql.query(
    `UPDATE "Outbox" SET "checkAt" = $2 WHERE id IN (
       SELECT id FROM "Outbox" WHERE "agentId" = $1 AND "workerName" IS NULL FOR UPDATE SKIP LOCKED)`,
    [agentId, now],
  )
}

async function lockAgentsLineages(tx: Transaction): Promise<void> {
  await tx.query(
    `SELECT count(*) FROM (SELECT FROM "Lineage" WHERE "lineageId" = ANY(ARRAY(
       SELECT "lineageId" FROM "Outbox" WHERE "checkAt" IS NOT NULL)) ORDER BY "lineageId" FOR UPDATE) locked`,
  )
}

/** Has the fires that wait for their agents count that wait from now. */
export async function restartWaits(tx: Transaction): Promise<void> {
  await lockAgentsLineages(tx)
  await tx.query(`UPDATE "Outbox" SET "createdAt" = $1 WHERE "checkAt" IS NOT NULL AND "workerName" IS NULL`, [tx.now])
}

/** After the clock has jumped back, signs of life that lie ahead of it would hide silence for the length of the jump. */
export async function forgetFutureSigns(tx: Transaction): Promise<void> {
  await lockAgentsLineages(tx)
  const capped = (column: string) => `"${column}" = CASE WHEN "${column}" > now THEN now ELSE "${column}" END`
  await tx.query(
    `WITH time AS MATERIALIZED (SELECT cronfire_now() AS now),
       sighting AS (UPDATE "Sighting" SET "seenAt" = now FROM time WHERE "seenAt" > now),
       entry AS (
         UPDATE "Outbox" SET "checkAt" = now, ${capped('createdAt')} FROM time WHERE "checkAt" IS NOT NULL RETURNING "fireId")
     UPDATE "Fire" SET ${['startedAt', 'heartbeatAt', 'progressAt'].map(capped)}
     FROM time, entry WHERE id = entry."fireId"`,
  )
  tx.hints.add('checks')
}

export async function saveSightings(sql: Sql, sightings: Map<string, Date>): Promise<void> {
  const agentIds = [...sightings.keys()].sort()
  await sql.query(
    `INSERT INTO "Sighting" SELECT * FROM unnest($1::text[], $2::timestamptz[])
     ON CONFLICT ("agentId") DO UPDATE SET "seenAt" = least(greatest("Sighting"."seenAt", excluded."seenAt"), cronfire_now())`,
    [agentIds, agentIds.map((id) => sightings.get(id))],
  )
}

export function findAgentSigns(sql: Sql, ids: readonly string[]) {
  return sql.query<{ id: string; seenAt: Date | null; revokedAt: Date | null }>(
    `SELECT id, "seenAt", "revokedAt" FROM "Principal" LEFT JOIN "Sighting" ON "agentId" = id WHERE id = ANY($1)`,
    [ids],
  )
}

export async function earliestCheckAt(sql: Sql): Promise<Date | null> {
  return only(await sql.query<{ at: Date | null }>('SELECT min("checkAt") AS at FROM "Outbox"')).at
}
