import type { Transaction } from '../../db/db.ts'
import type { Confirmation, Job } from '../../domain/model.ts'

/** Locks its lineage, which guards a confirmation as it does the job's fires. */
export async function lockConfirmation(tx: Transaction, id: string): Promise<Confirmation | undefined> {
  await tx.query(
    'SELECT FROM "Lineage" WHERE "lineageId" = (SELECT "lineageId" FROM "Confirmation" WHERE id = $1) FOR UPDATE',
    [id],
  )
  return (await tx.query<Confirmation>('SELECT * FROM "Confirmation" WHERE id = $1', [id]))[0]
}

export function findPendingConfirmations(tx: Transaction, locked: Job[]): Promise<Confirmation[]> {
  return tx.query(
    `SELECT * FROM "Confirmation"
     WHERE "lineageId" = ANY($1) AND status = 'PENDING' AND obstacle IS NULL AND "expiresAt" > $2`,
    [locked.map(({ lineageId }) => lineageId), tx.now],
  )
}
