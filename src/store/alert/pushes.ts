import { only, type Sql, type Transaction } from '../../db/db.ts'
import { type Digest, type Listed, NAMES_PER_PUSH, NOTIFICATIONS_PER_PUSH } from '../../domain/alert/push.ts'
import { destinationOfUrl } from '../../domain/job/target.ts'
import type { Channel } from '../../domain/model.ts'
import { ownedBy, sameName } from '../scope.ts'
import { distinct, Params } from '../tables.ts'

const pushesTo = (channelId: string) => `"lineageId" IS NULL AND push->>'channelId' = ${channelId}`

/** Channels with something to be told, apart from those whose last push is still on its way. */
export function lockChannelsToNotify(tx: Transaction): Promise<Channel[]> {
  return tx.query(
    `SELECT * FROM "Channel" c WHERE EXISTS (SELECT FROM "PendingPush" WHERE "channelId" = c.id)
       AND NOT EXISTS (SELECT FROM "Task" WHERE ${pushesTo('c.id')})
       AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     FOR UPDATE SKIP LOCKED`,
  )
}

/**
 * Empties the channel's queue. Every job and kind gets a place in the digest before any gets a second. Losses come
 * first, and among them those of the jobs that have only begun to fail, so that noisy jobs hide no other.
 */
export async function takeDigest(tx: Transaction, channelId: string): Promise<Digest> {
  const rows = await tx.query<Listed & { total: number; name: string | null }>(
    `WITH taken AS (DELETE FROM "PendingPush" WHERE "channelId" = $1 RETURNING "notificationId" AS id),
       stamped AS (UPDATE "Channel" SET "lastPushAt" = $2 WHERE id = $1),
       news AS (
         SELECT n.*, count(*) OVER ()::int AS total, count(*) OVER alike::int AS alike,
           row_number() OVER (alike ORDER BY id DESC) AS nth, min(id) OVER job AS "firstId",
           kind NOT IN ('LOSS', 'AUTO_PAUSE') AS minor, bool_and(kind NOT IN ('LOSS', 'AUTO_PAUSE')) OVER job AS "allMinor"
         FROM taken JOIN "Notification" n USING (id)
         WINDOW job AS (PARTITION BY "lineageId"), alike AS (PARTITION BY "lineageId", kind))
     SELECT listed.*, CASE WHEN nth = 1 AND NOT minor THEN (SELECT left(name, 100) FROM "CronJob" WHERE id = "cronJobId") END AS name
     FROM (
       SELECT *, row_number() OVER (
         ORDER BY nth, minor, (SELECT "consecutiveLosses" FROM "Lineage" WHERE "lineageId" = n."lineageId"), id) AS rank
       FROM news n) listed
     WHERE rank <= $3::int + $4::int ORDER BY rank > $3, "allMinor", "firstId", id`,
    [channelId, tx.now, NOTIFICATIONS_PER_PUSH, NAMES_PER_PUSH],
  )
  const unlisted = distinct(rows.splice(NOTIFICATIONS_PER_PUSH).map(({ name }) => name))
  return { listed: rows, total: rows[0]?.total ?? 0, unlisted }
}

/** Sends the push that is on its way to the channel as that is now, at once. Says whether there was one. */
export async function redirectPush(tx: Transaction, { id, url, format }: Channel): Promise<boolean> {
  const { host, lane } = destinationOfUrl(url)
  const pushes = await tx.query(
    `UPDATE "Task" SET host = $3, lane = $4, "dueAt" = $5,
       push = (push::jsonb || jsonb_build_object('url', $2::text, 'body', push->'bodies'->>$6::text))::json
     WHERE ${pushesTo('$1')} RETURNING id`,
    [id, url, host, lane, tx.now, format],
  )
  tx.hints.add('tasks')
  return pushes.length > 0
}

export async function countBrokenChannels(sql: Sql, tenantId: string | null): Promise<number> {
  const params = new Params()
  const text = `SELECT count("lastError")::int FROM "Channel" WHERE ${ownedBy(tenantId, params)}`
  return only(await sql.query<{ count: number }>(text, params.values)).count
}

/** A channel that has this name already keeps its id. */
export async function upsertChannel(sql: Sql, channel: Omit<Channel, 'lastPushAt' | 'lastError'>): Promise<Channel> {
  const { id, name, url, format, tenantId } = channel
  const rows = await sql.query<Channel>(
    `INSERT INTO "Channel" (id, name, url, format, "tenantId") VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT ${sameName(tenantId)} DO UPDATE SET (url, format) = (excluded.url, excluded.format) RETURNING *`,
    [id, name, url, format, tenantId],
  )
  return only(rows)
}

export async function deleteChannel(tx: Transaction, id: string): Promise<Channel | undefined> {
  const rows = await tx.query<Channel>(
    `WITH news AS (DELETE FROM "PendingPush" WHERE "channelId" = $1),
       pushes AS (DELETE FROM "Task" WHERE ${pushesTo('$1')})
     DELETE FROM "Channel" WHERE id = $1 RETURNING *`,
    [id],
  )
  return rows[0]
}
