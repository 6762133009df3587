import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { Principal, Role } from '../../domain/model.ts'

export async function lockPrincipals(tx: Transaction, ids: string[]): Promise<Principal[]> {
  return ids.length === 0 ? [] : tx.query('SELECT * FROM "Principal" WHERE id = ANY($1) ORDER BY id FOR UPDATE', [ids])
}

export async function findPrincipalByToken(sql: Sql, tokenHash: string): Promise<Principal | undefined> {
  const text = 'SELECT * FROM "Principal" WHERE "tokenHash" = $1 AND "revokedAt" IS NULL'
  return (await sql.query<Principal>(text, [tokenHash]))[0]
}

/** The oldest of a tenant's unrevoked principals with this role and name. */
export async function findMember(sql: Sql, tenantId: string, role: Role, name: string): Promise<Principal | undefined> {
  // OFFSET keeps the planner to the tenant's few principals, where every tenant may have one of this name.
  const text = `SELECT * FROM (SELECT * FROM "Principal" WHERE "tenantId" = $1 OFFSET 0) members
    WHERE role = $2 AND name = $3 AND "revokedAt" IS NULL ORDER BY id LIMIT 1`
  return (await sql.query<Principal>(text, [tenantId, role, name]))[0]
}

export async function findPrincipalBySubject(
  sql: Sql,
  subject: string,
  tenantId: string | null,
): Promise<Principal | undefined> {
  const text = 'SELECT * FROM "Principal" WHERE subject = $1 AND "tenantId" IS NOT DISTINCT FROM $2'
  return (await sql.query<Principal>(text, [subject, tenantId]))[0]
}

export async function savePrincipals(tx: Transaction, principals: Principal[]): Promise<void> {
  if (principals.length === 0) return
  await tx.query(
    `INSERT INTO "Principal" SELECT * FROM json_populate_recordset(NULL::"Principal", $1)
     ON CONFLICT (id) DO UPDATE
     SET (name, role, "tokenHash", "maxLiveJobs", "maxFiresPerHour", "allowedTargets", "recentFires", "revokedAt", shared) =
       (excluded.name, excluded.role, excluded."tokenHash", excluded."maxLiveJobs", excluded."maxFiresPerHour",
        excluded."allowedTargets", excluded."recentFires", excluded."revokedAt", excluded.shared)`,
    [JSON.stringify(principals)],
  )
}

export async function findRevoked(sql: Sql, ids: string[]): Promise<Set<string>> {
  const text = 'SELECT id FROM "Principal" WHERE id = ANY($1) AND "revokedAt" IS NOT NULL'
  return new Set(ids.length === 0 ? [] : (await sql.query<{ id: string }>(text, [ids])).map(({ id }) => id))
}

/** Those who can get in without an issuer. */
export async function countAdmins(sql: Sql): Promise<number> {
  const text = `SELECT count(*)::int FROM "Principal" WHERE "tenantId" IS NULL AND role = 'ADMIN'
    AND "revokedAt" IS NULL AND subject IS NULL`
  return only(await sql.query<{ count: number }>(text)).count
}
