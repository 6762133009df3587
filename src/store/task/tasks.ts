import type { Sql, Transaction } from '../../db/db.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { Fire, Job, Task } from '../../domain/model.ts'
import { later } from '../../domain/time.ts'
import { OUTAGE_AFTER_MS } from '../cluster/nodes.ts'

const lineageIdsOf = (jobs: Job[]) => jobs.map((job) => job.lineageId)

export async function lockTasks(tx: Transaction, ids: string[]): Promise<Task[]> {
  return ids.length === 0 ? [] : tx.query('SELECT * FROM "Task" WHERE id = ANY($1) ORDER BY id FOR UPDATE', [ids])
}

export function lockTasksOfFire(tx: Transaction, { id, lineageId }: Fire): Promise<Task[]> {
  return tx.query('SELECT * FROM "Task" WHERE "lineageId" = $1 AND "fireId" = $2 ORDER BY id FOR UPDATE', [
    lineageId,
    id,
  ])
}

export function lockUntriedTasks(tx: Transaction, jobs: Job[]): Promise<Task[]> {
  return tx.query('SELECT * FROM "Task" WHERE "lineageId" = ANY($1) AND attempts = 0 ORDER BY id FOR UPDATE', [
    lineageIdsOf(jobs),
  ])
}

/**
 * Of locked jobs: every task of `all`; and of `busy` those that no living node is sending though they were tried or are
 * for a `slowed` destination, the oldest held one, and the oldest that wait for a worker. None is a backfill's.
 */
export async function findTasksOf(
  tx: Transaction,
  { nodeId, slowed }: { nodeId: string; slowed: string[] },
  all: Job[],
  busy: Job[],
): Promise<Task[]> {
  if (all.length + busy.length === 0) return []
  return tx.query(
    `SELECT * FROM "Task" WHERE "lineageId" = ANY($1) AND "backfillId" IS NULL
     UNION ALL
     SELECT * FROM "Task" o WHERE "lineageId" = ANY($2) AND state IN ('READY', 'SENDING', 'WAITING')
       AND (attempts > 0 OR state <> 'WAITING' AND ARRAY[host, lane] && $7) AND "backfillId" IS NULL
       AND "leasedTo" IS DISTINCT FROM $4 AND NOT EXISTS (SELECT FROM "Node" WHERE id = o."leasedTo" AND "beatAt" > $5)
     UNION ALL
     SELECT o.* FROM unnest($3::text[]) lineage, LATERAL (
       SELECT * FROM "Task" WHERE "lineageId" = lineage AND state = 'HELD' ORDER BY id LIMIT 1) o
     UNION ALL
     SELECT o.* FROM unnest($6::text[]) lineage, LATERAL (
       SELECT * FROM "Task" WHERE "lineageId" = lineage AND state = 'OFFERED' AND "backfillId" IS NULL ORDER BY id LIMIT 100) o
     ORDER BY id`,
    [
      lineageIdsOf(all),
      lineageIdsOf(busy),
      lineageIdsOf(busy.filter((job) => job.heldFires > 0)),
      nodeId,
      later(tx.now, -OUTAGE_AFTER_MS),
      lineageIdsOf(busy.filter((job) => isPulled(job.target))),
      slowed,
    ],
  )
}

export type ReadyTask = Pick<
  Task,
  'id' | 'lineageId' | 'host' | 'lane' | 'attempts' | 'maxAttempts' | 'giveUpAt' | 'tenantId' | 'backfillId'
> & {
  dueAt: Date
}

const READY_TASKS = `SELECT id, "lineageId", host, lane, attempts, "maxAttempts", "dueAt", "giveUpAt", "tenantId", "backfillId"
  FROM "Task" WHERE state = 'READY' AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)`

/** The ready tasks that are due soonest, apart from those for destinations with no room. */
export function findReadyTasks(tx: Transaction, full: string[], limit: number): Promise<ReadyTask[]> {
  return tx.query(`${READY_TASKS} AND host <> ALL($1) AND lane <> ALL($1) ORDER BY "dueAt" LIMIT $2`, [full, limit])
}

export function findNewestDueTasks(tx: Transaction, limit: number): Promise<ReadyTask[]> {
  return tx.query(`${READY_TASKS} AND "dueAt" <= $1 ORDER BY "dueAt" DESC LIMIT $2`, [tx.now, limit])
}

export type LeasedTask = Pick<Task, 'id' | 'lineageId' | 'attempts'> & { leasedTo: string }

/** A node's leases, each with whether its job has since been paused or cancelled, and whether all firing is suspended. */
export function findLeasedTasks(
  sql: Sql,
  nodeId: string,
): Promise<(LeasedTask & Record<'halted' | 'suspended', boolean>)[]> {
  return sql.query(
    `SELECT id, "lineageId", attempts, "leasedTo", coalesce((
       SELECT j.state <> 'ACTIVE' FROM "Lineage" l JOIN "CronJob" j ON j.id = l."currentJobId"
       WHERE l."lineageId" = o."lineageId"), false) AS halted, (SELECT suspended FROM "Cluster" WHERE id = 1)
     FROM "Task" o WHERE state = 'SENDING' AND "leasedTo" = $1`,
    [nodeId],
  )
}

/** Tasks leased to a node that is gone. Hops from node to node, so that live nodes' leases cost nothing. */
export function findOrphanedTasks(tx: Transaction, limit: number): Promise<LeasedTask[]> {
  const leases = `"Task" WHERE state = 'SENDING'`
  return tx.query(
    `WITH RECURSIVE holder(id) AS (
       SELECT min("leasedTo") FROM ${leases}
       UNION ALL
       SELECT (SELECT min("leasedTo") FROM ${leases} AND "leasedTo" > holder.id) FROM holder WHERE holder.id IS NOT NULL)
     SELECT o.* FROM (SELECT id FROM holder WHERE NOT EXISTS (SELECT FROM "Node" WHERE id = holder.id) OFFSET 0) gone,
       LATERAL (SELECT id, "lineageId", attempts, "leasedTo" FROM ${leases} AND "leasedTo" = gone.id LIMIT $1) o
     LIMIT $1`,
    [limit],
  )
}

export function findNextAttempts(sql: Sql, fireIds: readonly string[]): Promise<{ id: string; dueAt: Date }[]> {
  const waiting = `state IN ('READY', 'WAITING', 'OFFERED') AND attempts > 0`
  return sql.query(`SELECT id, "dueAt" FROM "Task" WHERE id = ANY($1) AND ${waiting}`, [fireIds])
}

/** For each lineage, the fire that has been open, or whose run has been open, the longest. */
export function findOldestOpenFires(sql: Sql, lineageIds: readonly string[]): Promise<Fire[]> {
  return sql.query(
    `SELECT f.* FROM unnest($1::text[]) lineage, LATERAL (
       SELECT "fireId" FROM "Task" WHERE "lineageId" = lineage AND "backfillId" IS NULL ORDER BY id LIMIT 1) o
     JOIN "Fire" f ON f.id = o."fireId"`,
    [lineageIds],
  )
}
