import type { Transaction } from '../../db/db.ts'
import type { Definition } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { holdPools } from '../pool/pools.ts'
import { distinct } from '../tables.ts'
import { holdWorkflows } from '../workflow/workflows.ts'

type Naming = Pick<Definition, 'policy' | 'target'>

/** Keeps the jobs' pools and workflows from being deleted until the transaction ends, and returns the check for each job. */
export async function holdNamed(tx: Transaction, tenantId: string | null, jobs: Naming[]) {
  const pools = jobs.map(({ policy }) => policy.pool)
  const requirePool = await holdPools(tx, tenantId, pools)
  const workflowIds = distinct(jobs.map(({ target }) => target.kind === 'WORKFLOW' && target.workflowId))
  const held = await holdWorkflows(tx, workflowIds)
  return ({ policy, target }: Naming): void => {
    requirePool(policy.pool)
    if (target.kind === 'WORKFLOW' && !held.has(target.workflowId))
      refuse('NOT_FOUND', 'The workflow has been deleted.', ['target', 'workflow', 'workflowId'])
  }
}

export async function requireNamed(tx: Transaction, tenantId: string | null, job: Naming): Promise<void> {
  const check = await holdNamed(tx, tenantId, [job])
  check(job)
}
