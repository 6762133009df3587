import type { Db } from '../../db/db.ts'
import type { Standing } from '../../domain/access/claims.ts'
import { sha256 } from '../../domain/access/tokens.ts'
import type { Actor } from '../../domain/model.ts'
import { findPrincipalBySubject, savePrincipals } from '../../store/access/principals.ts'
import { findActorBySubject } from '../../store/access/tokens.ts'
import { takeTurn } from '../../store/cluster/locks.ts'
import { lockTenantByKey } from '../../store/tenant/tenants.ts'
import { parse } from '../inputs/parse.ts'
import { tenantKey as keyRule } from '../tenant/save-tenant.ts'
import { newPrincipal } from './principals.ts'

export interface Person extends Standing {
  issuer: string
  subject: string
  name: string
}

/**
 * The actor for someone whom the issuer vouches for, unless they are revoked. Their principal is made at the first
 * visit. Their tenant never is, or a token that outlives an erasure would bring it back.
 */
export async function signOn(
  db: Db,
  { issuer, subject: given, tenantKey, name, role }: Person,
): Promise<Actor | undefined> {
  if (tenantKey !== null && !keyRule.safeParse(tenantKey).success) return undefined
  const key = tenantKey && parse(keyRule, tenantKey)
  const subject = sha256(JSON.stringify([issuer, given, key]))
  const known = await findActorBySubject(db, subject)
  if (known?.name === name && known.role === role) return known
  return db.transaction(async (tx) => {
    await takeTurn(tx, 'principals')
    const tenantId = key === null ? null : (await lockTenantByKey(tx, key))?.id
    if (tenantId === undefined) return undefined
    const stored = await findPrincipalBySubject(tx, subject, tenantId)
    if (stored?.revokedAt) return undefined
    await savePrincipals(tx, [{ ...(stored ?? newPrincipal(name, role, null, tx.now)), name, role, subject, tenantId }])
    return findActorBySubject(tx, subject)
  })
}
