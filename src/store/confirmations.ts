import type { Transaction } from '../db/db.ts'
import type { Confirmation } from '../domain/model.ts'

export async function lockConfirmation(tx: Transaction, id: string): Promise<Confirmation | undefined> {
  return (await tx.query<Confirmation>('SELECT * FROM "Confirmation" WHERE id = $1 FOR UPDATE', [id]))[0]
}
