import type { Sql } from '../../db/db.ts'
import type { Actor } from '../../domain/model.ts'

export function findPrincipalsByTokens(sql: Sql, tokenHashes: readonly string[]): Promise<Actor[]> {
  return sql.query(
    `SELECT *, NULL AS tenant, '{}'::text[] AS "sharedAgentIds", '{}'::text[] AS "deletedTenantIds" FROM "Principal"
    WHERE "tokenHash" = ANY($1) AND "revokedAt" IS NULL AND "tenantId" IS NULL`,
    [tokenHashes],
  )
}
