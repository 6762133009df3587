import type { Transaction } from '../../db/db.ts'
import type { References } from '../../domain/fire/start.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { JobVersion } from '../../domain/model.ts'
import { isForAdminsOnly } from '../../domain/workflow/access.ts'
import { lockPrincipals, savePrincipals } from '../access/principals.ts'
import { findPrincipals, findWorkflows } from '../rows.ts'
import { byId, distinct } from '../tables.ts'
import { lockLimitedTenants, saveRecentFires } from '../tenant/tenants.ts'
import { findSuccesses, type PastOccurrence } from './successes.ts'

/** Runs `decide` with what `jobs` refer to. Agents and limited tenants are locked, so quotas are exact and a revocation wins. */
export async function withReferences<T>(
  tx: Transaction,
  jobs: JobVersion[],
  decide: (references: References) => T,
  past: PastOccurrence[] = [],
): Promise<T> {
  const agentIds = distinct(
    jobs.flatMap(({ ownerId, scheduledById, target }) => [ownerId, scheduledById, isPulled(target) && target.agentId]),
  )
  const workflowIds = distinct(jobs.map(({ target }) => target.kind === 'WORKFLOW' && target.workflowId))
  const agents = await lockPrincipals(tx, agentIds)
  const tenants = await lockLimitedTenants(tx, distinct(jobs.map(({ tenantId }) => tenantId)))
  const workflows = (await findWorkflows(tx, workflowIds)).filter(({ deletedAt }) => !deletedAt)
  const forAdmins = new Set<string | null>(workflows.filter(isForAdminsOnly).map(({ id }) => id))
  const authors = await findPrincipals(tx, distinct(jobs.map((job) => forAdmins.has(job.targetRef) && job.changedById)))
  const result = decide({
    agents: byId(agents),
    authors: byId(authors),
    tenants: byId(tenants),
    workflows: byId(workflows),
    successes: await findSuccesses(tx, jobs, past),
  })
  await saveRecentFires(
    tx,
    tenants.filter((tenant) => tenant.maxFiresPerHour !== null),
  )
  await savePrincipals(
    tx,
    agents.filter((agent) => agent.maxFiresPerHour !== null),
  )
  return result
}
