import { only, type Sql } from '../../db/db.ts'

export const BACKLOG_STATES = ['due', 'later', 'delivering', 'held', 'unclaimed', 'claimed', 'awaited'] as const

export interface BacklogShare {
  state: (typeof BACKLOG_STATES)[number]
  tasks: number
  oldestSeconds: number
}

/** The tasks by state, as the metrics name those. A task that is due counts its age from then, and the others from when they were made. */
export function measureBacklog(sql: Sql): Promise<BacklogShare[]> {
  return sql.query(
    `WITH time AS MATERIALIZED (SELECT cronfire_now() AS now)
     SELECT shown AS state, count(*)::int AS tasks,
       greatest(extract(epoch FROM max(now - CASE shown WHEN 'due' THEN "dueAt" ELSE "createdAt" END)), 0)::float8
         AS "oldestSeconds"
     FROM "Task", time, LATERAL (SELECT CASE state
       WHEN 'HELD' THEN 'held' WHEN 'WAITING' THEN CASE WHEN "dueAt" <= now THEN 'held' ELSE 'later' END
       WHEN 'SENDING' THEN 'delivering' WHEN 'CLAIMED' THEN 'claimed' WHEN 'OFFERED' THEN 'unclaimed'
       WHEN 'AWAITED' THEN 'awaited' ELSE CASE WHEN "dueAt" <= now THEN 'due' ELSE 'later' END END AS shown) s
     GROUP BY shown`,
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
    (SELECT least("scheduledFor", "createdAt") FROM "Fire" ORDER BY id DESC LIMIT 1) - cronfire_now()), 0)::float8 AS seconds`
  return only(await sql.query<{ seconds: number }>(text)).seconds
}
