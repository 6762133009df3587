import type { Transaction } from '../db/db.ts'
import { requireManage } from '../domain/access/access.ts'
import { coversJob, coversOwner, scopeOf } from '../domain/access/scope.ts'
import type { Actor, Job, Owned, Tenant } from '../domain/model.ts'
import { found, refuse } from '../domain/refusal.ts'
import type { Services } from '../services.ts'
import { findCurrentJobs, findJobs, lockJob } from '../store/job/jobs.ts'
import { findTenants, lockTenant } from '../store/tenant/tenants.ts'

/** Who runs a command, and what it runs with. */
export interface Caller extends Services {
  principal: Actor
}

/** The `tenantId` of what the caller creates, and of what it names. */
export const homeIdOf = ({ principal }: Caller): string | null => scopeOf(principal).tenantId

/**
 * The caller's tenant as it stands, or null in the service. A transaction that adds a row outside any lineage calls
 * this first, so that its quotas are exact and nothing is added behind an erasure.
 */
export async function lockHome(caller: Caller, tx: Transaction): Promise<Tenant | null> {
  const id = homeIdOf(caller)
  return id === null ? null : ((await lockTenant(tx, id)) ?? refuse('NOT_FOUND', 'The tenant has been deleted.'))
}

/** The caller inside the tenant of a job that it may see, so that a change of it is held to that tenant's rules. */
export async function atHomeOf(caller: Caller, { tenantId }: Job): Promise<Caller> {
  if (tenantId === null || tenantId === homeIdOf(caller)) return caller
  const [tenant] = await findTenants(caller.db, [tenantId])
  return { ...caller, principal: { ...caller.principal, tenant: found(tenant, 'job') } }
}

/** Gives `row` if it belongs to an owner in the caller's scope. Else it does not exist. */
export const owned = <Row extends Owned>(
  { principal }: Caller,
  noun: string,
  row?: Row | null,
  field?: string[],
): Row => found(row && coversOwner(scopeOf(principal), row) ? row : null, noun, field)

/** Gives `value` if the caller may manage its job. Outside the caller's scope, the job does not exist. */
export function managed<T>({ principal }: Caller, noun: string, value: T | null | undefined, current?: Job): T {
  const visible = found(current && coversJob(scopeOf(principal), current) ? value : null, noun)
  if (current) requireManage(principal, current)
  return visible
}

export async function lockManagedJob(caller: Caller, tx: Transaction, id: string): Promise<Job> {
  const locked = await lockJob(tx, id)
  return managed(caller, 'job', locked?.job, locked?.current)
}

/** Without a lock, which is enough for a job's definition: that never changes. */
export async function readManagedJob(caller: Caller, id: string): Promise<Job> {
  const [job] = await findJobs(caller.db, [id])
  const [current] = job?.replacedById ? await findCurrentJobs(caller.db, [job.lineageId]) : [job]
  return managed(caller, 'job', job, current)
}
