import { requireTenantAllows } from '../../domain/access/access.ts'
import { newId } from '../../domain/ids.ts'
import type { Workflow } from '../../domain/model.ts'
import { checkEach } from '../../domain/refusal.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import { changedSteps } from '../../domain/workflow/changed-steps.ts'
import { requireAsExpected } from '../../domain/workflow/expected.ts'
import { holdPools } from '../../store/pool/pools.ts'
import { findWorkflowByName, lockWorkflowName, upsertWorkflow } from '../../store/workflow/workflows.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { parse } from '../inputs/parse.ts'
import { targetReader } from '../inputs/target.ts'
import { readSteps, workflowInput } from '../inputs/workflow.ts'

export interface Saved {
  workflow: Workflow | null
  changedFields: string[]
}

/** Saving under a name that exists replaces that workflow's steps, for later runs. */
export async function saveWorkflow(caller: Caller, input: { dryRun?: boolean | null }): Promise<Saved> {
  const { db, principal } = caller
  requireTenantAllows(principal, 'WORKFLOW', null)
  const { name, steps: listed, ...expected } = parse(workflowInput, input)
  const tenantId = homeIdOf(caller)
  const before = await findWorkflowByName(db, tenantId, name)
  requireUse(principal, before, ['name'])
  const steps = await readSteps(listed, targetReader(caller), before?.steps)
  const changedFields = changedSteps(before?.steps ?? [], steps)
  return db.transaction(async (tx) => {
    const pools = steps.map(({ ownPolicy }) => ownPolicy?.pool)
    await checkEach(pools, (index) => ['steps', String(index)], await holdPools(tx, tenantId, pools))
    await lockHome(caller, tx)
    // An admin may have given it a command meanwhile.
    await lockWorkflowName(tx, tenantId, name)
    const stored = await findWorkflowByName(tx, tenantId, name)
    requireUse(principal, stored, ['name'])
    requireAsExpected(stored, steps, expected)
    const workflow = { id: newId('Workflow'), name, steps, updatedAt: tx.now, tenantId, deletedAt: null }
    return { workflow: input.dryRun ? null : await upsertWorkflow(tx, workflow), changedFields }
  })
}
