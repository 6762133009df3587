import type { Transaction } from '../../db/db.ts'
import type { References } from '../../domain/fire/start.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { JobVersion } from '../../domain/model.ts'
import { lockPrincipals, savePrincipals } from '../access/principals.ts'
import { findWorkflows } from '../rows.ts'
import { byId, distinct } from '../tables.ts'

/** Runs `decide` with the agents and workflows of `jobs`. The agents are locked, so quotas are exact and a revocation wins. */
export async function withReferences<T>(
  tx: Transaction,
  jobs: JobVersion[],
  decide: (references: References) => T,
): Promise<T> {
  const agentIds = distinct(
    jobs.flatMap(({ ownerId, scheduledById, target }) => [ownerId, scheduledById, isPulled(target) && target.agentId]),
  )
  const workflowIds = distinct(jobs.map(({ target }) => target.kind === 'WORKFLOW' && target.workflowId))
  const agents = await lockPrincipals(tx, agentIds)
  const result = decide({ agents: byId(agents), workflows: byId(await findWorkflows(tx, workflowIds)) })
  await savePrincipals(
    tx,
    agents.filter((agent) => agent.maxFiresPerHour !== null),
  )
  return result
}
