import type { Sql, Transaction } from '../../db/db.ts'
import { lockAgentsLineages } from '../task/claims.ts'

const capped = (column: string) => `"${column}" = CASE WHEN "${column}" > now THEN now ELSE "${column}" END`

/** After the clock jumps back, resets the times of open work that now lie in the future: signs of life, and next tries. */
export async function resetOpenWork(tx: Transaction): Promise<void> {
  await lockAgentsLineages(tx)
  await tx.query(
    `WITH time AS MATERIALIZED (SELECT cronfire_now() AS now),
       sighting AS (UPDATE "Sighting" SET ${['seenAt', 'returnedAt'].map(capped)} FROM time),
       retry AS (UPDATE "Outbox" SET "dueAt" = now FROM time WHERE "ownerId" IS NULL AND "dueAt" > now),
       entry AS (
         UPDATE "Outbox" SET "checkAt" = now, ${capped('createdAt')} FROM time WHERE "checkAt" IS NOT NULL RETURNING "fireId")
     UPDATE "Fire" SET ${['startedAt', 'heartbeatAt', 'progressAt'].map(capped)}
     FROM time, entry WHERE id = entry."fireId"`,
  )
  tx.hints.add('checks').add('outbox')
}

/** Events are deleted from the oldest end, so one from the future would keep all later ones. */
export async function resetEventTimes(sql: Sql): Promise<void> {
  await sql.query(`UPDATE "Event" SET at = now FROM cronfire_now() now WHERE at > now`)
}

/** Unless the clock has jumped again since. */
export async function noteClockRepaired(sql: Sql, jumpedAt: Date): Promise<void> {
  await sql.query('UPDATE "Cluster" SET "clockJumpedAt" = NULL WHERE "clockJumpedAt" = $1', [jumpedAt])
}
