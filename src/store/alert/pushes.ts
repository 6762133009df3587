import { only, type Sql, type Transaction } from '../../db/db.ts'
import {
  attemptsOf,
  type Digest,
  destinationOfChannel,
  type Listed,
  NAMES_PER_PUSH,
  NOTIFICATIONS_PER_PUSH,
  pushOf,
} from '../../domain/alert/push.ts'
import type { Channel, Push } from '../../domain/model.ts'
import { ownedBy, sameName } from '../scope.ts'
import { distinct, Params } from '../tables.ts'

const pushesTo = (channelId: string) => `"lineageId" IS NULL AND push->>'channelId' = ${channelId}`

/** A channel with something to be told, and when its first and its last notice came due, if any did. */
export type WaitingChannel = Channel & Record<'firstDueAt' | 'lastDueAt', Date | null>

/** Leaves out those whose last push is still on its way, which keeps a channel's pushes in order. */
export function lockChannelsToNotify(tx: Transaction): Promise<WaitingChannel[]> {
  return tx.query(
    `WITH due AS MATERIALIZED (
       SELECT "channelId" AS id, min("dueAt") AS "firstDueAt", max("dueAt") AS "lastDueAt"
       FROM "Notice" WHERE "dueAt" <= $1 GROUP BY 1)
     SELECT c.*, "firstDueAt", "lastDueAt" FROM "Channel" c LEFT JOIN due USING (id)
     WHERE c.id IN (SELECT "channelId" FROM "PendingPush" UNION SELECT id FROM due)
       AND NOT EXISTS (SELECT FROM "Task" WHERE ${pushesTo('c.id')})
       AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     FOR UPDATE OF c SKIP LOCKED`,
    [tx.now],
  )
}

/** Asked after the lock, since another node may have made one just before it was granted. */
export async function hasPushOnItsWay(tx: Transaction, channelId: string): Promise<boolean> {
  return (await tx.query(`SELECT FROM "Task" WHERE ${pushesTo('$1')}`, [channelId])).length > 0
}

/**
 * Empties the channel's queue. Every job and kind gets a place in the digest before any gets a second. Losses come
 * first, and among them those of the jobs that have only begun to fail, so that noisy jobs hide no other.
 */
export async function takeDigest(tx: Transaction, channelId: string): Promise<Digest> {
  const rows = await tx.query<Listed & { total: number; name: string | null }>(
    `WITH taken AS (DELETE FROM "PendingPush" WHERE "channelId" = $1 RETURNING "notificationId" AS id),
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
     WHERE rank <= $2::int + $3::int ORDER BY rank > $2, "allMinor", "firstId", id`,
    [channelId, NOTIFICATIONS_PER_PUSH, NAMES_PER_PUSH],
  )
  const unlisted = distinct(rows.splice(NOTIFICATIONS_PER_PUSH).map(({ name }) => name))
  return { listed: rows, total: rows[0]?.total ?? 0, unlisted }
}

/** Sends the push that is on its way to the channel as that is now, at once, or drops one that its format cannot say. */
export async function redirectPush(tx: Transaction, channel: Channel): Promise<'none' | 'redirected' | 'dropped'> {
  const [task] = await tx.query<{ id: string; push: Push }>(
    `SELECT id, push FROM "Task" WHERE ${pushesTo('$1')} FOR UPDATE`,
    [channel.id],
  )
  if (!task) return 'none'
  const push = pushOf(channel, task.push.bodies)
  if (!push) {
    await tx.query('DELETE FROM "Task" WHERE id = $1', [task.id])
    return 'dropped'
  }
  const { host, lane } = destinationOfChannel(channel)
  await tx.query(
    `UPDATE "Task" SET host = $2, lane = $3, "dueAt" = $4, push = $5, "maxAttempts" = attempts + $6 WHERE id = $1`,
    [task.id, host, lane, tx.now, JSON.stringify(push), attemptsOf(channel)],
  )
  tx.hints.add('tasks')
  return 'redirected'
}

export async function countBrokenChannels(sql: Sql, tenantId: string | null): Promise<number> {
  const params = new Params()
  const text = `SELECT count("lastError")::int FROM "Channel" WHERE ${ownedBy(tenantId, params)}`
  return only(await sql.query<{ count: number }>(text, params.values)).count
}

export async function findChannelByName(sql: Sql, tenantId: string | null, name: string): Promise<Channel | undefined> {
  const params = new Params()
  const text = `SELECT * FROM "Channel" WHERE ${ownedBy(tenantId, params)} AND name = ${params.add(name)}`
  return (await sql.query<Channel>(text, params.values))[0]
}

/** A channel that has this name already keeps its id. It loses what waits for it, and its format cannot say. */
export async function upsertChannel(sql: Sql, channel: Channel): Promise<Channel> {
  const { id, name, url, format, tenantId, labels, kinds, secret } = channel
  const rows = await sql.query<Channel>(
    `WITH saved AS (
       INSERT INTO "Channel" (id, name, url, format, "tenantId", labels, kinds, secret)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
       ON CONFLICT ${sameName(tenantId)} DO UPDATE SET (url, format, labels, kinds, secret) =
         (excluded.url, excluded.format, excluded.labels, excluded.kinds, excluded.secret) RETURNING *),
       notices AS (DELETE FROM "Notice" WHERE "channelId" = (SELECT id FROM saved WHERE format = 'JSON')),
       news AS (DELETE FROM "PendingPush" WHERE "channelId" = (SELECT id FROM saved WHERE format = 'PAGERDUTY'))
     SELECT * FROM saved`,
    [id, name, url, format, tenantId, labels, kinds, secret],
  )
  return only(rows)
}

export async function deleteChannel(tx: Transaction, id: string): Promise<Channel | undefined> {
  const rows = await tx.query<Channel>(
    `WITH news AS (DELETE FROM "PendingPush" WHERE "channelId" = $1),
       notices AS (DELETE FROM "Notice" WHERE "channelId" = $1),
       pushes AS (DELETE FROM "Task" WHERE ${pushesTo('$1')})
     DELETE FROM "Channel" WHERE id = $1 RETURNING *`,
    [id],
  )
  return rows[0]
}
