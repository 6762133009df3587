import type { Sql, Transaction } from '../../db/db.ts'
import type { RunWatch } from '../../domain/model.ts'

export async function earliestWatchAt(sql: Sql): Promise<Date | null> {
  return (await sql.query<{ min: Date | null }>('SELECT min("dueAt") FROM "RunWatch"'))[0]?.min ?? null
}

/** Those whose fires have ended or are gone, as most have, are dropped here without a lock on their jobs. */
export function lockDueWatches(tx: Transaction, limit: number): Promise<RunWatch[]> {
  return tx.query(
    `WITH due AS (SELECT * FROM "RunWatch" WHERE "dueAt" <= $1 ORDER BY "dueAt" LIMIT $2 FOR UPDATE SKIP LOCKED),
       gone AS (
         DELETE FROM "RunWatch" WHERE id IN (SELECT id FROM due WHERE NOT EXISTS (
           SELECT FROM "Fire" WHERE id = due.id AND (status <> 'FINISHED' OR "lateRun" = 'RUNNING')))
         RETURNING id)
     SELECT * FROM due WHERE id NOT IN (SELECT id FROM gone)`,
    [tx.now, limit],
  )
}
