import type { Sql, Transaction } from '../db/db.ts'
import type { Channel, Notification } from '../domain/model.ts'
import { destinationOfUrl } from '../domain/target.ts'

const pushesTo = (channelId: string) => `"lineageId" IS NULL AND push->>'channelId' = ${channelId}`

/** Channels with something to be told, apart from those whose last push is still on its way. */
export function lockChannelsWithNews(tx: Transaction): Promise<Channel[]> {
  return tx.query(
    `SELECT * FROM "Channel" c WHERE EXISTS (SELECT FROM "PendingPush" WHERE "channelId" = c.id)
       AND NOT EXISTS (SELECT FROM "Outbox" WHERE ${pushesTo('c.id')})
       AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     FOR UPDATE SKIP LOCKED`,
  )
}

/** Empties the channel's queue. Returns its oldest notifications, each with the number that there were. */
export function takeNews(tx: Transaction, channelId: string, limit: number) {
  return tx.query<Notification & { total: number }>(
    `WITH taken AS (DELETE FROM "PendingPush" WHERE "channelId" = $1 RETURNING "notificationId" AS id),
       stamped AS (UPDATE "Channel" SET "lastPushAt" = $2 WHERE id = $1)
     SELECT n.*, (SELECT count(*)::int FROM taken) AS total
     FROM (SELECT id FROM taken ORDER BY id LIMIT $3) oldest JOIN "Notification" n USING (id) ORDER BY id`,
    [channelId, tx.now, limit],
  )
}

export async function notePushTried(sql: Sql, channelId: string, at: Date, error: string | null): Promise<void> {
  await sql.query('UPDATE "Channel" SET "lastPushAt" = $2, "lastError" = $3 WHERE id = $1', [channelId, at, error])
}

/** Sends a push that is waiting for another try to the channel's new URL, now. */
export async function redirectPushes(tx: Transaction, { id, url }: Channel): Promise<void> {
  const { host, lane } = destinationOfUrl(url)
  await tx.query(
    `UPDATE "Outbox" SET push = (push::jsonb || jsonb_build_object('url', $2::text))::json, host = $3, lane = $4, "dueAt" = $5
     WHERE ${pushesTo('$1')}`,
    [id, url, host, lane, tx.now],
  )
  tx.hints.add('outbox')
}

export async function deleteChannel(tx: Transaction, id: string): Promise<Channel | undefined> {
  const rows = await tx.query<Channel>(
    `WITH news AS (DELETE FROM "PendingPush" WHERE "channelId" = $1),
       pushes AS (DELETE FROM "Outbox" WHERE ${pushesTo('$1')})
     DELETE FROM "Channel" WHERE id = $1 RETURNING *`,
    [id],
  )
  return rows[0]
}
