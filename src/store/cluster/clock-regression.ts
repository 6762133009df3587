import type { Sql, Transaction } from '../../db/db.ts'
import { lockAgentsLineages } from '../task/claims.ts'

const capped = (column: string) => `"${column}" = CASE WHEN "${column}" > now THEN now ELSE "${column}" END`

const signsOfLife = ['startedAt', 'retriedAt', 'heartbeatAt', 'progressAt'].map(capped)

/** After the clock jumps back, resets the times of open work that now lie in the future: signs of life, and next tries. */
export async function resetOpenWork(tx: Transaction): Promise<void> {
  await lockAgentsLineages(tx)
  await tx.query(
    `WITH time AS MATERIALIZED (SELECT cronfire_now() AS now),
       presence AS (UPDATE "WorkerPresence" SET ${['seenAt', 'returnedAt'].map(capped)} FROM time),
       watch AS (UPDATE "Cluster" SET "watchedSince" = now FROM time WHERE "watchedSince" > now),
       retry AS (UPDATE "Task" SET "dueAt" = now FROM time WHERE state IN ('READY', 'WAITING') AND "dueAt" > now),
       notice AS (UPDATE "Notice" SET ${['dueAt', 'toldAt'].map(capped)} FROM time),
       overrun AS (UPDATE "RunWatch" SET ${capped('dueAt')} FROM time),
       task AS (
         UPDATE "Task" SET "checkAt" = now, ${['createdAt', 'dueAt', 'placedUntil'].map(capped)}
         FROM time WHERE "checkAt" IS NOT NULL RETURNING id),
       step AS (UPDATE "Step" p SET ${signsOfLife} FROM time, task WHERE p.id = task.id)
     UPDATE "Fire" p SET ${signsOfLife} FROM time, task WHERE p.id = task.id`,
  )
  tx.hints.add('checks').add('tasks').add('places')
}

/** Events are deleted from the oldest end, so one from the future would keep all later ones. */
export async function resetEventTimes(sql: Sql): Promise<void> {
  await sql.query(`UPDATE "Event" SET at = now FROM cronfire_now() now WHERE at > now`)
}

/** Unless the clock has jumped again since. */
export async function noteClockRepaired(sql: Sql, jumpedAt: Date): Promise<void> {
  await sql.query('UPDATE "Cluster" SET "clockJumpedAt" = NULL WHERE "clockJumpedAt" = $1', [jumpedAt])
}
