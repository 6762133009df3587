import type { Sql } from '../../db/db.ts'
import type { Principal } from '../../domain/model.ts'

export function findPrincipalsByTokens(sql: Sql, tokenHashes: readonly string[]): Promise<Principal[]> {
  return sql.query('SELECT * FROM "Principal" WHERE "tokenHash" = ANY($1) AND "revokedAt" IS NULL', [tokenHashes])
}
