import type { Actor, JobVersion, Owned, Principal } from '../model.ts'
import { mayBrowse } from './access.ts'

/** What exists for a reader. It is plain data, so that two equal scopes can share a result. */
export interface Scope {
  /** The reader's home: a tenant, or null for the service. Names and keys are looked up there, and new rows go there. */
  readonly tenantId: string | null
  /** Widens the scope from its home to every tenant. */
  readonly everyTenant: boolean
  /** What `everyTenant` leaves out. */
  readonly deletedTenantIds: readonly string[]
  /** The reader is one of the service's people, who may list the tenants wherever they act. */
  readonly operator: boolean
  /** Narrows jobs, and all that hangs from them, to this agent's grants, and principals to the agent itself. */
  readonly agentId: string | null
  readonly workflows: boolean
  readonly channels: boolean
}

export const isOperator = ({ tenantId, role }: Principal): boolean => tenantId === null && role !== 'AGENT'

export const scopeOf = (principal: Actor): Scope => ({
  tenantId: principal.tenantId ?? principal.tenant?.id ?? null,
  everyTenant: isOperator(principal) && !principal.tenant,
  deletedTenantIds: principal.deletedTenantIds,
  operator: isOperator(principal),
  agentId: principal.role === 'AGENT' ? principal.id : null,
  workflows: mayBrowse(principal, 'WORKFLOW'),
  channels: principal.role === 'ADMIN',
})

/** For what the server reads for itself. The API may not import it. */
export const systemScope: Scope = {
  tenantId: null,
  everyTenant: true,
  deletedTenantIds: [],
  operator: true,
  agentId: null,
  workflows: true,
  channels: true,
}

export const homeOf = (scope: Scope): Scope => ({ ...scope, everyTenant: false })

export const coversOwner = (scope: Scope, { tenantId }: Owned): boolean =>
  tenantId === scope.tenantId || (scope.everyTenant && tenantId !== null && !scope.deletedTenantIds.includes(tenantId))

export const coversAllJobs = (scope: Scope): boolean => scope.everyTenant && scope.agentId === null

/** `current` is the newest job of the lineage: grants cover every version. `store/scope.ts` says the same in SQL. */
export const coversJob = (scope: Scope, current: Pick<JobVersion, 'readers' | 'tenantId'>): boolean =>
  coversOwner(scope, current) && (scope.agentId === null || current.readers.includes(scope.agentId))

/** Whether a job of `owner` may target the agent. */
export const servesOwner = (agent: Principal, owner: Owned): boolean =>
  agent.tenantId === owner.tenantId || agent.shared

const SERVICE = 'service'

/** A principal's name for a text that is stored with the owner's rows, and that its principals will read. */
export const nameIn = (owner: Owned, principal: Principal): string =>
  servesOwner(principal, owner) ? principal.name : SERVICE

/** A principal as a link shows it. To a tenant, all of the service's but its shared agents are one, without a name. */
export function seenIn({ tenantId, operator }: Scope, principal: Principal): Principal {
  if (operator || tenantId === null || servesOwner(principal, { tenantId })) return principal
  const blank = {
    maxLiveJobs: null,
    maxFiresPerHour: null,
    allowedTargets: [],
    createdAt: new Date(0),
    revokedAt: null,
  }
  const role = principal.role === 'AGENT' ? 'AGENT' : 'ADMIN'
  return { ...principal, ...blank, id: `usr_${role.padStart(26, '0')}`, name: SERVICE, role, tenantId: null }
}

/** An id that came with a request, which only a scoped read may look up. */
export type GivenId = string & { readonly origin: 'request' }

/** An id that a stored row holds. Any string fits, except a `GivenId`. */
export type LinkId = string & { readonly origin?: 'row' }
