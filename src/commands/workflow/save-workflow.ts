import type { Sql } from '../../db/db.ts'
import { requireTenantAllows } from '../../domain/access/access.ts'
import { newId } from '../../domain/ids.ts'
import type { Workflow } from '../../domain/model.ts'
import { checkEach, refuse } from '../../domain/refusal.ts'
import { isForAdminsOnly, requireUse } from '../../domain/workflow/access.ts'
import { changedSteps } from '../../domain/workflow/changed-steps.ts'
import { requireAsExpected } from '../../domain/workflow/expected.ts'
import { holdPools } from '../../store/pool/pools.ts'
import {
  findNonAdminsJobs,
  findWorkflowByName,
  lockWorkflowName,
  upsertWorkflow,
} from '../../store/workflow/workflows.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { parse } from '../inputs/parse.ts'
import { targetReader } from '../inputs/target.ts'
import { readSteps, workflowInput } from '../inputs/workflow.ts'

export interface Saved {
  workflow: Workflow | null
  changedFields: string[]
}

/** A workflow's first command would get the fires of these jobs skipped, so an admin decides about them first. */
async function requireAdminsJobs(sql: Sql, { id }: Workflow): Promise<void> {
  const jobs = await findNonAdminsJobs(sql, id)
  if (!jobs[0]) return
  const more = jobs[0].count - jobs.length
  const names = jobs.map((job) => `“${job.name}” (${job.id})`).join(', ') + (more > 0 ? ` and ${more} more` : '')
  const why = 'With a command, this workflow runs only for jobs that an admin changed last, so it would stop for'
  refuse('IN_USE', `${why} ${names}. First cancel each, or check it and make any change to it as an admin.`, ['steps'])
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
    if (stored && !isForAdminsOnly(stored) && isForAdminsOnly(workflow)) await requireAdminsJobs(tx, stored)
    return { workflow: input.dryRun ? null : await upsertWorkflow(tx, workflow), changedFields }
  })
}
