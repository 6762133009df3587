import { only, type Sql } from '../../db/db.ts'
import type { Cluster } from '../../domain/model.ts'
import type { Refusals } from '../../domain/task/delivery.ts'

/** Nodes beat every second or two; a longer gap than this means that no API was up. */
export const OUTAGE_AFTER_MS = 3000
const OUTAGES_KEPT = 100
const REFUSALS_KEPT = 200

const lockKey = (nodeId: string) => `hashtextextended(${nodeId}, 1)`

/**
 * Holds the node's lock in a transaction that stays open. Unlike a session lock, that also ends with
 * the node behind a pooler. It takes no snapshot or row, so it holds back no vacuum.
 * It does not wait, as the holder may be this node's own lost session. A beat shows whether anyone holds it.
 */
export const holdNodeLock = (nodeId: string): string =>
  `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL application_name = 'cronfire presence';
   SELECT pg_try_advisory_xact_lock(${lockKey(`'${nodeId}'`)})`

export interface Beat {
  nodeId: string
  schedules: boolean
  /** Whether the scheduler's loop is turning. */
  ticking: boolean
  serves: boolean
  refusals: Refusals
}

type Reading = Cluster & {
  now: Date
  /** The `apiSeenAt` that this beat found. */
  lastSeenAt: Date | null
  /** The node's lock is free on the server that took the beat. */
  disconnected: boolean
}

/** One statement, so that a node that freezes never holds the cluster's row. */
export async function beat(sql: Sql, { nodeId, schedules, ticking, serves, refusals }: Beat): Promise<Reading> {
  // A host's name is shorter than those of its lanes, and stands for them.
  const kept = [...refusals].sort(([a], [b]) => a.length - b.length).slice(0, REFUSALS_KEPT)
  const rows = await sql.query<Reading>(
    `WITH time AS MATERIALIZED (SELECT cronfire_now() AS now, "apiSeenAt" AS "lastSeenAt" FROM "Cluster"), node AS (
       INSERT INTO "Node" (id, schedules, beats, "beatAt", refusals) SELECT $1, $2, 0, now, $5::text::json FROM time
       ON CONFLICT (id) DO UPDATE SET beats = ("Node".beats + 1) % 1000000, "beatAt" = excluded."beatAt",
         refusals = excluded.refusals)
     UPDATE "Cluster" SET
       "lastTickAt" = CASE WHEN $3 THEN now ELSE "lastTickAt" END,
       "apiSeenAt" = CASE WHEN $4 THEN now ELSE "apiSeenAt" END,
       "clockJumpedAt" = CASE
         WHEN greatest(CASE WHEN $3 THEN "lastTickAt" END, CASE WHEN $4 THEN "apiSeenAt" END) - now > interval '${OUTAGE_AFTER_MS} ms'
         THEN now ELSE "clockJumpedAt" END,
       outages = CASE WHEN $4 AND now - "apiSeenAt" > interval '${OUTAGE_AFTER_MS} ms'
         THEN (jsonb_path_query_array(outages::jsonb, '$[last - ${OUTAGES_KEPT - 2} to last]') || jsonb_build_array(
           jsonb_build_array(extract(epoch FROM "apiSeenAt") * 1000, extract(epoch FROM now) * 1000)))::json
         -- After the clock jumps back, spans ahead of it would excuse the same time twice.
         WHEN $4 AND now < "apiSeenAt" THEN (
           SELECT coalesce(json_agg(json_build_array(span->0, least((span->>1)::numeric, extract(epoch FROM now) * 1000))), '[]')
           FROM json_array_elements(outages) span WHERE (span->>0)::numeric < extract(epoch FROM now) * 1000)
         ELSE outages END
     FROM time WHERE id = 1
     RETURNING "Cluster".*, time.*, pg_try_advisory_xact_lock_shared(${lockKey('$1')}) AS disconnected`,
    [nodeId, schedules, ticking, serves, JSON.stringify(Object.fromEntries(kept))],
  )
  return only(rows)
}

export interface Peer {
  id: string
  schedules: boolean
  beats: number
  /** Its lock is free, so its database session is gone. */
  disconnected: boolean
}

export function findPeers(sql: Sql, nodeId: string): Promise<Peer[]> {
  return sql.query(
    `SELECT id, schedules, beats, pg_try_advisory_xact_lock_shared(${lockKey('id')}) AS disconnected
     FROM "Node" WHERE id <> $1`,
    [nodeId],
  )
}

/** Removes a node that has not beaten since it was last seen, and ends any transaction that it left open. */
export async function removeDeadNode(sql: Sql, { id, beats }: Peer): Promise<void> {
  await sql.query(
    `WITH gone AS (DELETE FROM "Node" WHERE id = $1 AND beats = $2 RETURNING id)
     SELECT pg_terminate_backend(pid) FROM pg_stat_activity, gone
     WHERE application_name = gone.id AND usename = current_user`,
    [id, beats],
  )
}
