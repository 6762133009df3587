import type { Transaction } from '../../db/db.ts'
import type { Case, Verdict } from '../../domain/alert/notice.ts'
import type { Channel, Notice } from '../../domain/model.ts'
import { ownedBy } from '../scope.ts'
import { byId, Params } from '../tables.ts'
import { Writes } from '../writes.ts'
import { mutesOf } from './routing.ts'

/**
 * Oldest incident first. The incidents are read after the lock, so a change of one is either seen here, or makes its
 * notice due again afterwards.
 */
export async function lockDueNotices(tx: Transaction, channel: Channel): Promise<[Notice, Case | null][]> {
  const notices = await tx.query<Notice>(
    'SELECT * FROM "Notice" WHERE "channelId" = $1 AND "dueAt" <= $2 ORDER BY id FOR UPDATE SKIP LOCKED',
    [channel.id, tx.now],
  )
  if (notices.length === 0) return []
  const cases = await tx.query<Case>(
    `SELECT i.*, j.name, j.state = 'PAUSED' AS "isPaused", j.labels @> $2 AS "hasLabels",
       (SELECT max(until) FROM ${mutesOf('j', '$3')}) AS "mutedUntil"
     FROM "Incident" i JOIN "Lineage" l ON l."lineageId" = i."lineageId" JOIN "CronJob" j ON j.id = l."currentJobId"
     WHERE i.id = ANY($1)`,
    [notices.map(({ incidentId }) => incidentId), channel.labels, tx.now],
  )
  const found = byId(cases)
  return notices.map((notice) => [notice, found.get(notice.incidentId) ?? null])
}

export async function countByPageKey(tx: Transaction, channelId: string, keys: string[]): Promise<Map<string, number>> {
  if (keys.length === 0) return new Map()
  const rows = await tx.query<{ key: string; count: number }>(
    'SELECT "pageKey" AS key, count(*)::int FROM "Notice" WHERE "channelId" = $1 AND "pageKey" = ANY($2) GROUP BY 1',
    [channelId, keys],
  )
  return new Map(rows.map(({ key, count }) => [key, count]))
}

export async function saveVerdicts(tx: Transaction, verdicts: Verdict[]): Promise<void> {
  const writes = new Writes()
  const columns = ['id', 'dueAt', 'toldKind', 'toldAt', 'heldBack', 'pageKey', 'acknowledged']
  writes.update(
    'Notice',
    columns,
    verdicts.flatMap(({ next }) => next ?? []),
  )
  writes.forIds(
    verdicts.flatMap(({ notice, next }) => (next ? [] : notice.id)),
    (ids) => `DELETE FROM "Notice" WHERE id = ANY(${ids})`,
  )
  await writes.run(tx)
}

/** Has the owner's channels look at all their incidents again. */
export async function stirNotices(tx: Transaction, tenantId: string | null): Promise<void> {
  const params = new Params()
  const now = params.add(tx.now)
  await tx.query(
    `UPDATE "Notice" SET "dueAt" = ${now} WHERE ${ownedBy(tenantId, params)} AND "dueAt" > ${now}`,
    params.values,
  )
  tx.hints.add('notifications')
}

/** Has a channel told again of all that is still open. */
export async function retellNotices(tx: Transaction, channelId: string): Promise<void> {
  await tx.query(
    'UPDATE "Notice" SET "heldBack" = true, "dueAt" = $2 WHERE "channelId" = $1 AND "toldAt" IS NOT NULL',
    [channelId, tx.now],
  )
  tx.hints.add('notifications')
}
