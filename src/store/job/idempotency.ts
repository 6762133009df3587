import type { Transaction } from '../../db/db.ts'
import { DAY, later } from '../../domain/time.ts'
import type { IdempotencyKey } from '../../generated/client.ts'

export const KEYS_LAST_MS = DAY

export async function findKey(tx: Transaction, principalId: string, key: string) {
  const rows = await tx.query<IdempotencyKey>(
    'SELECT * FROM "IdempotencyKey" WHERE "principalId" = $1 AND key = $2 AND "createdAt" > $3',
    [principalId, key, later(tx.now, -KEYS_LAST_MS)],
  )
  return rows[0]
}

export async function saveKey(tx: Transaction, row: IdempotencyKey): Promise<void> {
  await tx.query(
    `INSERT INTO "IdempotencyKey" ("principalId", key, "inputHash", "resultIds", "createdAt", "tenantId")
     VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT ("principalId", key) DO UPDATE SET ("inputHash", "resultIds", "createdAt", "tenantId") = ($3, $4, $5, $6)`,
    [row.principalId, row.key, row.inputHash, row.resultIds, row.createdAt, row.tenantId],
  )
}
