import type { Sql, Transaction } from '../db/db.ts'
import type { Channel, Notification } from '../domain/model.ts'

/** Channels with something to be told, each with its last push. */
export function lockChannelsWithNews(tx: Transaction): Promise<Channel[]> {
  return tx.query(
    `SELECT * FROM "Channel" c WHERE EXISTS (SELECT FROM "PendingPush" WHERE "channelId" = c.id)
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

export async function setChannelError(sql: Sql, channelId: string, error: string | null): Promise<void> {
  await sql.query('UPDATE "Channel" SET "lastError" = $2 WHERE id = $1', [channelId, error])
}

export async function deleteChannel(tx: Transaction, id: string): Promise<Channel | undefined> {
  const rows = await tx.query<Channel>(
    `WITH news AS (DELETE FROM "PendingPush" WHERE "channelId" = $1),
       pushes AS (DELETE FROM "Outbox" WHERE "lineageId" IS NULL AND push->>'channelId' = $1)
     DELETE FROM "Channel" WHERE id = $1 RETURNING *`,
    [id],
  )
  return rows[0]
}
