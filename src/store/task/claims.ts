import { only, type Sql, type Transaction } from '../../db/db.ts'
import { ABSENT_AFTER_MS } from '../../domain/alert/attention.ts'
import type { Fire } from '../../domain/model.ts'
import type { Worker } from '../../domain/task/claim.ts'
import type { TaskRef } from './work.ts'

export interface Wanted {
  agentId: string
  kind: 'AGENT' | 'COMMAND'
  labels: string[]
}

export const UNCLAIMED = `"Task" o JOIN "Lineage" l ON l."lineageId" = o."lineageId"
  WHERE o."agentId" = $1 AND o.lane = $2 AND o.state = 'OFFERED'
    AND (cardinality($3::text[]) = 0 OR (SELECT labels FROM "CronJob" WHERE id = l."currentJobId") @> $3)
    AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)`

/** Locks the agent's oldest waiting fires, passing over those that another worker is claiming. */
export function lockUnclaimed(tx: Transaction, { agentId, kind, labels }: Wanted, limit: number): Promise<TaskRef[]> {
  return tx.query(
    `SELECT o.id, o."lineageId" FROM ${UNCLAIMED} ORDER BY o."tenantId", o."createdAt", o.id LIMIT $4
     FOR UPDATE OF l SKIP LOCKED`,
    [agentId, kind, labels, limit],
  )
}

export async function hasUnclaimed(tx: Transaction, { agentId, kind, labels }: Wanted): Promise<boolean> {
  return (await tx.query(`SELECT FROM ${UNCLAIMED} LIMIT 1`, [agentId, kind, labels])).length > 0
}

/** Those of the fires of tenants that the agent has claimed. */
export function findClaimedFires(sql: Sql, agentId: string, ids: readonly string[]): Promise<Fire[]> {
  return sql.query(
    `SELECT f.* FROM "Fire" f JOIN "CronJob" j ON j.id = f."cronJobId" JOIN "Tenant" t ON t.id = f."tenantId"
     WHERE f.id = ANY($2) AND f."workerName" IS NOT NULL AND j."targetRef" = $1 AND t.key IS NOT NULL`,
    [agentId, ids],
  )
}

/** The length of each fire's result, without reading it. */
export async function measureResults(sql: Sql, fireIds: string[]): Promise<Map<string, number>> {
  if (fireIds.length === 0) return new Map()
  const rows = await sql.query<{ id: string; bytes: number }>(
    'SELECT id, octet_length(concat(result, "lateResult")) AS bytes FROM "Fire" WHERE id = ANY($1)',
    [fireIds],
  )
  return new Map(rows.map(({ id, bytes }) => [id, bytes]))
}

/** The claims of an earlier process that went by this worker's name. */
export function findPredecessorsClaims(tx: Transaction, agentId: string, worker: Worker): Promise<TaskRef[]> {
  return tx.query(
    `SELECT id, "lineageId" FROM "Task" WHERE state = 'CLAIMED' AND "agentId" = $1 AND "leasedTo" = $2 AND fingerprint <> $3`,
    [agentId, worker.workerName, worker.startFingerprint],
  )
}

export function findTasksToJudge(tx: Transaction, limit: number): Promise<TaskRef[]> {
  return tx.query(
    `SELECT id, "lineageId" FROM "Task" WHERE "checkAt" <= $1 AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     ORDER BY "checkAt" LIMIT $2`,
    [tx.now, limit],
  )
}

/** Has the fires that wait for this agent, and those of its own jobs, looked at now. */
export async function judgeWaitingFiresNow(sql: Sql, agentId: string, now: Date): Promise<void> {
  await sql.query(
    `UPDATE "Task" SET "checkAt" = $2 WHERE id IN (
       SELECT id FROM "Task" o WHERE state = 'OFFERED'
         AND $1 IN ("agentId", (SELECT "ownerId" FROM "CronJob" WHERE id = o."lineageId")) FOR UPDATE SKIP LOCKED)`,
    [agentId, now],
  )
}

export async function lockAgentsLineages(tx: Transaction): Promise<void> {
  await tx.query(
    `SELECT count(*) FROM (SELECT FROM "Lineage" WHERE "lineageId" = ANY(ARRAY(
       SELECT "lineageId" FROM "Task" WHERE "checkAt" IS NOT NULL)) ORDER BY "lineageId" FOR UPDATE) locked`,
  )
}

/** Has the fires that wait for their agents count that wait from now. */
export async function restartWaits(tx: Transaction): Promise<void> {
  await lockAgentsLineages(tx)
  await tx.query(`UPDATE "Task" SET "createdAt" = $1 WHERE state = 'OFFERED'`, [tx.now])
}

/** Notes a sign of one of the agent's workers, and returns when they last came back from an absence. */
export async function saveWorkerPresence(sql: Sql, agentId: string): Promise<Date | null> {
  const rows = await sql.query<{ returnedAt: Date | null }>(
    `INSERT INTO "WorkerPresence" AS s ("agentId", "seenAt", "returnedAt") SELECT $1, now, now FROM cronfire_now() now
     ON CONFLICT ("agentId") DO UPDATE SET "seenAt" = excluded."seenAt", "returnedAt" = CASE
       WHEN excluded."seenAt" - s."seenAt" > interval '${ABSENT_AFTER_MS} ms' THEN excluded."seenAt" ELSE s."returnedAt" END
     RETURNING "returnedAt"`,
    [agentId],
  )
  return only(rows).returnedAt
}

/** Agents that a fire has waited for, without a sign of a worker, for longer than an absence takes. */
export async function countAbsentAgents(sql: Sql): Promise<number> {
  const rows = await sql.query<{ count: number }>(
    `SELECT count(DISTINCT "agentId")::int FROM "Lineage" JOIN "Task" ON id = "troubledFireId" WHERE state = 'OFFERED'`,
  )
  return only(rows).count
}

export function findAgentSigns(sql: Sql, ids: readonly string[]) {
  return sql.query<{ id: string; seenAt: Date | null; revokedAt: Date | null }>(
    `SELECT id, "seenAt", "revokedAt" FROM "Principal" LEFT JOIN "WorkerPresence" ON "agentId" = id WHERE id = ANY($1)`,
    [ids],
  )
}

export async function earliestCheckAt(sql: Sql): Promise<Date | null> {
  return only(await sql.query<{ at: Date | null }>('SELECT min("checkAt") AS at FROM "Task"')).at
}
