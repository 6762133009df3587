import { z } from 'zod'
import { only, type Transaction } from '../../db/db.ts'
import { DEFAULT_MAX_LIVE_JOBS } from '../../domain/access/access.ts'
import { derivedToken, newToken, sha256 } from '../../domain/access/tokens.ts'
import { newId } from '../../domain/ids.ts'
import { isForAdmins, type TargetKind } from '../../domain/job/target.ts'
import type { Principal, Role } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { countAdmins, lockPrincipals, savePrincipals } from '../../store/access/principals.ts'
import { deleteIssuedTokens } from '../../store/access/tokens.ts'
import { readCluster } from '../../store/cluster/cluster.ts'
import { takeTurn } from '../../store/cluster/locks.ts'
import { findPrincipals } from '../../store/rows.ts'
import { judgeWaitingFiresNow } from '../../store/task/claims.ts'
import { type Caller, lockHome, owned } from '../caller.ts'
import { idempotently, type Repeatable } from '../idempotently.ts'
import { integer, parse, text } from '../inputs/parse.ts'
import { writeAdminToken } from './admin-token-file.ts'

const MAX_INT = 2 ** 31 - 1

export const allowedTargets = z
  .array(
    z
      .custom<TargetKind>()
      .refine((kind) => !isForAdmins(kind), { error: ({ input }) => `cannot be ${input}, which is for admins only` }),
  )
  .transform((kinds) => [...new Set(kinds)])

const principalInput = z.object({
  name: text(255).optional(),
  role: z.custom<Role>((role) => role !== null, 'cannot be null').optional(),
  shared: z.boolean().nullish(),
  maxLiveJobs: integer(0, MAX_INT).nullish(),
  maxFiresPerHour: integer(0, MAX_INT).nullish(),
  allowedTargets: allowedTargets.nullish(),
})

export function newPrincipal(name: string, role: Role, token: string | null, now: Date): Principal {
  return {
    id: newId('Principal'),
    name,
    role,
    tokenHash: token && sha256(token),
    maxLiveJobs: role === 'AGENT' ? DEFAULT_MAX_LIVE_JOBS : null,
    maxFiresPerHour: null,
    allowedTargets: [],
    recentFires: {},
    createdAt: now,
    revokedAt: null,
    tenantId: null,
    shared: false,
    subject: null,
  }
}

export function requireTenantRole(role: Role): void {
  if (role === 'ADMIN') refuse('INVALID_INPUT', "A tenant's roles are EDITOR, VIEWER and AGENT.", ['role'])
}

/** What is left out is kept; a null restores the default. */
function patch(principal: Principal, value: unknown): Principal {
  const { name, role, shared, maxLiveJobs, maxFiresPerHour, allowedTargets } = parse(principalInput, value)
  const isAgent = principal.role === 'AGENT'
  if (role && (role === 'AGENT') !== isAgent) {
    refuse('INVALID_INPUT', 'role cannot change between an agent and a person; create a new principal.', ['role'])
  }
  const limits = { maxLiveJobs, maxFiresPerHour, allowedTargets: allowedTargets?.[0], shared: shared || null }
  const [misplaced] = Object.entries(limits).find(([, limit]) => !isAgent && limit != null) ?? []
  if (misplaced) refuse('INVALID_INPUT', `${misplaced} applies to agents only.`, [misplaced])
  if (principal.tenantId) requireTenantRole(role ?? principal.role)
  if (principal.tenantId && shared) refuse('INVALID_INPUT', "Only the service's agents can be shared.", ['shared'])
  if (shared !== undefined) principal.shared = shared ?? false
  principal.name = name ?? principal.name
  principal.role = role ?? principal.role
  if (isAgent && maxLiveJobs !== undefined) principal.maxLiveJobs = maxLiveJobs ?? DEFAULT_MAX_LIVE_JOBS
  if (maxFiresPerHour !== undefined) principal.maxFiresPerHour = maxFiresPerHour
  if (allowedTargets !== undefined) principal.allowedTargets = allowedTargets ?? []
  return principal
}

/** A repeat gives the same token though none is stored: it follows from the caller's own, and a seed kept with the key. */
export function createPrincipal(caller: Caller, input: Repeatable & { name: string; role: Role }) {
  const tokenOf = (seed: string) => derivedToken(caller.principal.token.secret ?? newToken(), seed)
  return caller.db.transaction(async (tx) => {
    const tenantId = (await lockHome(caller, tx))?.id ?? null
    let made: string | undefined
    const [id = '', seed = ''] = await idempotently(caller, tx, 'principal', input, async () => {
      const seed = newToken()
      made = tokenOf(seed)
      const principal = patch({ ...newPrincipal(input.name, input.role, made, tx.now), tenantId }, input)
      await savePrincipals(tx, [principal])
      if (principal.shared) tx.hints.add('access')
      return [principal.id, seed]
    })
    const [principal, token] = [only(await findPrincipals(tx, [id])), made ?? tokenOf(seed)]
    return { principal, token: principal.tokenHash === sha256(token) ? token : undefined }
  })
}

function changePrincipal(caller: Caller, id: string, change: (principal: Principal, tx: Transaction) => unknown) {
  return caller.db.transaction(async (tx) => {
    // Two admins who revoke each other must not both succeed.
    await takeTurn(tx, 'principals')
    const principal = owned(caller, 'principal', (await lockPrincipals(tx, [id]))[0])
    await change(principal, tx)
    await savePrincipals(tx, [principal])
    if ((await countAdmins(tx)) === 0) refuse('FORBIDDEN', 'This is the last admin. Create another one first.', ['id'])
    tx.hints.add('access')
    return principal
  })
}

function requireUnrevoked({ revokedAt }: Principal): void {
  if (revokedAt) refuse('INVALID_INPUT', 'This principal has been revoked, which is final.', ['id'])
}

function requireOwnTokens({ subject }: Principal): void {
  if (subject)
    refuse('FORBIDDEN', 'This person comes through single sign-on, which gives their name, role and tokens.', ['id'])
}

export function updatePrincipal(caller: Caller, input: { id: string }): Promise<Principal> {
  return changePrincipal(caller, input.id, (principal) => {
    requireUnrevoked(principal)
    requireOwnTokens(principal)
    patch(principal, input)
  })
}

export function revokePrincipal(caller: Caller, { id }: { id: string }): Promise<Principal> {
  return changePrincipal(caller, id, async (principal, tx) => {
    principal.revokedAt ??= tx.now
    await judgeWaitingFiresNow(tx, id, tx.now)
    tx.hints.add('checks')
  })
}

export async function rotateToken(caller: Caller, { id }: { id: string }) {
  const token = newToken()
  let isFirstAdmin = false
  const principal = await changePrincipal(caller, id, async (principal, tx) => {
    requireUnrevoked(principal)
    requireOwnTokens(principal)
    isFirstAdmin = (await readCluster(tx)).firstAdminId === id
    if (isFirstAdmin && caller.settings.adminToken) {
      refuse('FORBIDDEN', "This admin's token is CRONFIRE_ADMIN_TOKEN. Change that setting and restart to rotate it.", [
        'id',
      ])
    }
    principal.tokenHash = sha256(token)
    await deleteIssuedTokens(tx, principal)
  })
  if (isFirstAdmin) await writeAdminToken(caller.settings.dataDir, token)
  return { principal, token }
}
