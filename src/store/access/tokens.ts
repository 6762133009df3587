import type { Sql, Transaction } from '../../db/db.ts'
import type { Actor, Principal } from '../../domain/model.ts'
import type { Token } from '../../generated/client.ts'
import { byId, distinct } from '../tables.ts'
import { findTenants } from '../tenant/tenants.ts'

type Holder = Omit<Actor, 'tenant' | 'token'> & Actor['token']

/** `tokens` selects the `principalId`, `hash` and `expiresAt` of some tokens. */
async function findActors(sql: Sql, tokens: string, values: unknown[]): Promise<Actor[]> {
  const holders = await sql.query<Holder>(
    `SELECT p.*, token.hash, token."expiresAt",
       ARRAY(SELECT id FROM "Principal" WHERE shared AND p."tenantId" IS NOT NULL) AS "sharedAgentIds",
       ARRAY(SELECT id FROM "Tenant" WHERE key IS NULL AND p."tenantId" IS NULL) AS "deletedTenantIds"
     FROM (${tokens}) token JOIN "Principal" p ON p.id = token."principalId" WHERE "revokedAt" IS NULL`,
    values,
  )
  const tenants = byId(await findTenants(sql, distinct(holders.map(({ tenantId }) => tenantId))))
  return holders.flatMap(({ hash, expiresAt, ...holder }) => {
    const tenant = holder.tenantId === null ? null : tenants.get(holder.tenantId)
    return tenant === undefined ? [] : { ...holder, tenant, token: { hash, expiresAt } }
  })
}

/** Who holds these lasting or issued tokens, also those that have expired. */
export function findActorsByTokens(sql: Sql, hashes: readonly string[]): Promise<Actor[]> {
  return findActors(
    sql,
    `SELECT "principalId", hash, "expiresAt" FROM "Token" WHERE hash = ANY($1)
     UNION ALL SELECT id, "tokenHash", NULL FROM "Principal" WHERE "tokenHash" = ANY($1)`,
    [hashes],
  )
}

export async function findActorBySubject(sql: Sql, subject: string): Promise<Actor | undefined> {
  const tokens = 'SELECT id AS "principalId", NULL AS hash, NULL AS "expiresAt" FROM "Principal" WHERE subject = $1'
  return (await findActors(sql, tokens, [subject]))[0]
}

/** The indexes of the actors whose principal, role, token or tenant is no longer as it was. An issuer's token has its own role. */
export async function findLapsed(sql: Sql, actors: Actor[]): Promise<number[]> {
  const rows = await sql.query<{ index: number }>(
    `SELECT nth::int - 1 AS index
     FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) WITH ORDINALITY was(id, role, hash, tenant, nth)
     WHERE (
       SELECT (p.role::text = was.role OR p.subject IS NOT NULL) AND p."revokedAt" IS NULL
         AND (was.hash IS NULL OR was.hash = p."tokenHash" OR (SELECT true FROM "Token" WHERE hash = was.hash))
         AND (was.tenant IS NULL OR (SELECT key IS NOT NULL FROM "Tenant" WHERE id = was.tenant))
       FROM "Principal" p WHERE p.id = was.id) IS NOT TRUE`,
    [
      actors.map(({ id }) => id),
      actors.map(({ role }) => role),
      actors.map(({ token }) => token.hash),
      actors.map(({ tenant }) => tenant?.id),
    ],
  )
  return rows.map(({ index }) => index)
}

export async function addToken(tx: Transaction, { hash, principalId, tenantId, expiresAt }: Token): Promise<void> {
  const text = 'INSERT INTO "Token" (hash, "principalId", "tenantId", "expiresAt") VALUES ($1, $2, $3, $4)'
  await tx.query(text, [hash, principalId, tenantId, expiresAt])
}

export async function deleteIssuedTokens(tx: Transaction, { id, tenantId }: Principal): Promise<void> {
  await tx.query('DELETE FROM "Token" WHERE "tenantId" = $1 AND "principalId" = $2', [tenantId, id])
}
