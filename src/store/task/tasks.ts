import type { Sql, Transaction } from '../../db/db.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { Entry, Fire, Job } from '../../domain/model.ts'
import { later } from '../../domain/time.ts'
import { OUTAGE_AFTER_MS } from '../cluster/nodes.ts'

const lineageIdsOf = (jobs: Job[]) => jobs.map((job) => job.lineageId)

export async function lockEntries(tx: Transaction, ids: string[]): Promise<Entry[]> {
  return ids.length === 0 ? [] : tx.query('SELECT * FROM "Outbox" WHERE id = ANY($1) ORDER BY id FOR UPDATE', [ids])
}

export function lockUntriedEntries(tx: Transaction, jobs: Job[]): Promise<Entry[]> {
  return tx.query('SELECT * FROM "Outbox" WHERE "lineageId" = ANY($1) AND attempts = 0 ORDER BY id FOR UPDATE', [
    lineageIdsOf(jobs),
  ])
}

/**
 * Of locked jobs: every entry of `all`; and of `busy` those that were tried but that no living node is sending, the
 * oldest held one, and the oldest that wait for a worker.
 */
export async function findEntriesOf(tx: Transaction, nodeId: string, all: Job[], busy: Job[]): Promise<Entry[]> {
  if (all.length + busy.length === 0) return []
  return tx.query(
    `SELECT * FROM "Outbox" WHERE "lineageId" = ANY($1)
     UNION ALL
     SELECT * FROM "Outbox" o WHERE "lineageId" = ANY($2) AND attempts > 0 AND "agentId" IS NULL
       AND "ownerId" IS DISTINCT FROM $4 AND NOT EXISTS (SELECT FROM "Node" WHERE id = o."ownerId" AND "beatAt" > $5)
     UNION ALL
     SELECT o.* FROM unnest($3::text[]) lineage, LATERAL (
       SELECT * FROM "Outbox" WHERE "lineageId" = lineage AND held ORDER BY id LIMIT 1) o
     UNION ALL
     SELECT o.* FROM unnest($6::text[]) lineage, LATERAL (
       SELECT * FROM "Outbox" WHERE "lineageId" = lineage AND "checkAt" IS NOT NULL AND attempts = 0 ORDER BY id LIMIT 100) o
     ORDER BY id`,
    [
      lineageIdsOf(all),
      lineageIdsOf(busy),
      lineageIdsOf(busy.filter((job) => job.heldFires > 0)),
      nodeId,
      later(tx.now, -OUTAGE_AFTER_MS),
      lineageIdsOf(busy.filter((job) => isPulled(job.target))),
    ],
  )
}

export type WaitingEntry = Pick<Entry, 'id' | 'lineageId' | 'host' | 'lane' | 'attempts' | 'maxAttempts'> & {
  dueAt: Date
}

/** The unclaimed entries that are due soonest, apart from those for destinations with no room. */
export function findWaitingEntries(tx: Transaction, full: string[], limit: number): Promise<WaitingEntry[]> {
  return tx.query(
    `SELECT id, "lineageId", host, lane, attempts, "maxAttempts", "dueAt" FROM "Outbox"
     WHERE "ownerId" IS NULL AND "dueAt" IS NOT NULL AND host <> ALL($1) AND lane <> ALL($1)
       AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     ORDER BY "dueAt" LIMIT $2`,
    [full, limit],
  )
}

export type OwnedEntry = Pick<Entry, 'id' | 'lineageId' | 'attempts'> & { ownerId: string }

/** A node's claims, each with whether its job has since been paused or cancelled, and whether all firing is suspended. */
export function findOwnedEntries(
  sql: Sql,
  nodeId: string,
): Promise<(OwnedEntry & Record<'halted' | 'suspended', boolean>)[]> {
  return sql.query(
    `SELECT id, "lineageId", attempts, "ownerId", coalesce((
       SELECT j.state <> 'ACTIVE' FROM "Lineage" l JOIN "CronJob" j ON j.id = l."currentJobId"
       WHERE l."lineageId" = o."lineageId"), false) AS halted, (SELECT suspended FROM "Cluster" WHERE id = 1)
     FROM "Outbox" o WHERE "ownerId" = $1`,
    [nodeId],
  )
}

/** Entries whose owner is no longer a node. Hops from owner to owner, so that live nodes' claims cost nothing. */
export function findOrphanedEntries(tx: Transaction, limit: number): Promise<OwnedEntry[]> {
  return tx.query(
    `WITH RECURSIVE owner(id) AS (
       SELECT min("ownerId") FROM "Outbox"
       UNION ALL
       SELECT (SELECT min("ownerId") FROM "Outbox" WHERE "ownerId" > owner.id) FROM owner WHERE owner.id IS NOT NULL)
     SELECT o.* FROM (SELECT id FROM owner WHERE NOT EXISTS (SELECT FROM "Node" WHERE id = owner.id) OFFSET 0) gone,
       LATERAL (SELECT id, "lineageId", attempts, "ownerId" FROM "Outbox" WHERE "ownerId" = gone.id LIMIT $1) o
     LIMIT $1`,
    [limit],
  )
}

export function findNextAttempts(sql: Sql, fireIds: readonly string[]): Promise<{ id: string; dueAt: Date }[]> {
  return sql.query(
    `SELECT id, "dueAt" FROM "Outbox" WHERE id = ANY($1) AND "ownerId" IS NULL AND "dueAt" IS NOT NULL AND attempts > 0`,
    [fireIds],
  )
}

/** For each lineage, the fire that has been open, or whose run has been open, the longest. */
export function findOldestOpenFires(sql: Sql, lineageIds: readonly string[]): Promise<Fire[]> {
  return sql.query(
    `SELECT f.* FROM unnest($1::text[]) lineage, LATERAL (
       SELECT "fireId" FROM "Outbox" WHERE "lineageId" = lineage ORDER BY id LIMIT 1) o JOIN "Fire" f ON f.id = o."fireId"`,
    [lineageIds],
  )
}
