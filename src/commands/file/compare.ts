// Whether a job or a workflow is as a file says, for a caller who may read it, and perhaps not change it.
import { changedFields } from '../../domain/job/definition.ts'
import { within } from '../../domain/refusal.ts'
import { changedSteps } from '../../domain/workflow/changed-steps.ts'
import { findWorkflowByName } from '../../store/workflow/workflows.ts'
import { type Caller, homeIdOf, readManagedJob } from '../caller.ts'
import { type JobInput, readJob } from '../inputs/job.ts'
import { parse } from '../inputs/parse.ts'
import { readTargetAlone } from '../inputs/target.ts'
import { readSteps, workflowInput } from '../inputs/workflow.ts'

export async function compareJob(caller: Caller, { id, patch }: { id: string; patch: JobInput }): Promise<string[]> {
  const job = await readManagedJob(caller, id)
  const definitionAt = await within(['patch'], () => readJob(caller, readTargetAlone, patch, job))
  return changedFields(job, definitionAt(caller.db.clock.now()))
}

export async function compareWorkflow(caller: Caller, input: unknown): Promise<string[]> {
  const { name, steps } = parse(workflowInput, input)
  const stored = (await findWorkflowByName(caller.db, homeIdOf(caller), name))?.steps ?? []
  return changedSteps(stored, await readSteps(steps, readTargetAlone, stored))
}
