import { only, type Sql } from '../../db/db.ts'

export const OUTBOX_STATES = ['due', 'later', 'delivering', 'held', 'unclaimed', 'claimed'] as const

export interface OutboxShare {
  state: (typeof OUTBOX_STATES)[number]
  entries: number
  oldestSeconds: number
}

/** The outbox by state. An entry that is due counts its age from then, and the others from when they were made. */
export function measureOutbox(sql: Sql): Promise<OutboxShare[]> {
  return sql.query(
    `WITH time AS MATERIALIZED (SELECT cronfire_now() AS now)
     SELECT state, count(*)::int AS entries,
       greatest(extract(epoch FROM max(now - CASE state WHEN 'due' THEN "dueAt" ELSE "createdAt" END)), 0)::float8
         AS "oldestSeconds"
     FROM "Outbox", time, LATERAL (SELECT CASE
       WHEN held THEN 'held' WHEN "ownerId" IS NOT NULL THEN 'delivering' WHEN "workerName" IS NOT NULL THEN 'claimed'
       WHEN "dueAt" IS NULL THEN 'unclaimed' WHEN "dueAt" <= now THEN 'due' ELSE 'later' END AS state) s
     GROUP BY state`,
  )
}

/** How long the job that has waited longest for the scheduler has been due. */
export async function measureSchedulerLag(sql: Sql): Promise<number> {
  const text = `SELECT greatest(extract(epoch FROM cronfire_now() - min("dueAt")), 0)::float8 AS seconds FROM "Lineage"`
  return only(await sql.query<{ seconds: number }>(text)).seconds
}

/** How far the newest fire lies ahead of the clock, which it does only after that has jumped back. */
export async function measureClockRegression(sql: Sql): Promise<number> {
  const text = `SELECT greatest(extract(epoch FROM
    (SELECT "scheduledFor" FROM "Fire" ORDER BY id DESC LIMIT 1) - cronfire_now()), 0)::float8 AS seconds`
  return only(await sql.query<{ seconds: number }>(text)).seconds
}
