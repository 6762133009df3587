import { z } from 'zod'
import { newToken, sha256 } from '../../domain/access/tokens.ts'
import type { Principal, Role } from '../../domain/model.ts'
import { DAY, HOUR, later, SECOND } from '../../domain/time.ts'
import { findMember, savePrincipals } from '../../store/access/principals.ts'
import { addToken } from '../../store/access/tokens.ts'
import { newPrincipal, requireTenantRole } from '../access/principals.ts'
import type { Caller } from '../caller.ts'
import { integer, parse, text } from '../inputs/parse.ts'
import { ensureTenant, tenantKey } from './save-tenant.ts'

const tokenInput = z.object({
  tenant: tenantKey,
  name: text(255).nullish(),
  expiresInSeconds: integer(1, (366 * DAY) / SECOND).nullish(),
})

export interface IssuedToken {
  token: string
  expiresAt: Date
  principal: Principal
}

/** The tenant's lock makes two sign-ins at once end up with one principal. */
export function issueToken({ db }: Caller, input: { role: Role }): Promise<IssuedToken> {
  const { role } = input
  const given = parse(tokenInput, input)
  const name = given.name ?? role.toLowerCase()
  requireTenantRole(role)
  return db.transaction(async (tx) => {
    const { id: tenantId } = await ensureTenant(tx, given.tenant)
    const known = await findMember(tx, tenantId, role, name)
    // The tenant's own limit on live jobs holds for its agents.
    const principal = known ?? { ...newPrincipal(name, role, null, tx.now), tenantId, maxLiveJobs: null }
    if (!known) await savePrincipals(tx, [principal])
    const token = newToken()
    const expiresAt = later(tx.now, given.expiresInSeconds ? given.expiresInSeconds * SECOND : HOUR)
    await addToken(tx, { hash: sha256(token), principalId: principal.id, tenantId, expiresAt })
    return { token, expiresAt, principal }
  })
}
