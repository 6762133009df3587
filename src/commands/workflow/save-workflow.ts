import { z } from 'zod'
import { requireTenantAllows } from '../../domain/access/access.ts'
import { newId } from '../../domain/ids.ts'
import type { StepTarget } from '../../domain/job/target.ts'
import type { Step, Workflow } from '../../domain/model.ts'
import { checkEach, refuse } from '../../domain/refusal.ts'
import { targetKinds } from '../../spec/targets.ts'
import { findWorkflowByName, upsertWorkflow } from '../../store/workflow/workflows.ts'
import { targetHandlers } from '../../targets/index.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { list, parse, text } from '../inputs/parse.ts'
import { type TargetInput, targetReader } from '../inputs/target.ts'

/** A kind for admins is no step, as others may start a workflow. */
const stepKinds = targetKinds
  .filter(({ kind, adminsOnly }) => !adminsOnly && (kind === 'MESSAGE' || targetHandlers[kind].sender))
  .map(({ name }) => name)

const STEP_KINDS_IN_WORDS = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
  stepKinds.map((kind) => `${/^[aeiou]/.test(kind) ? 'an' : 'a'} ${kind}`),
)

const workflowInput = z.object({
  name: text(255),
  steps: list(z.object({ name: text(100), target: z.custom<TargetInput>() }), 100).refine(
    (steps) => steps.length > 0,
    'needs at least one step',
  ),
})

/** Saving under a name that exists replaces that workflow's steps, for later runs. */
export async function saveWorkflow(caller: Caller, value: unknown): Promise<Workflow> {
  const { db } = caller
  requireTenantAllows(caller.principal, 'WORKFLOW', null)
  const { name, steps: given } = parse(workflowInput, value)
  const tenantId = homeIdOf(caller)
  const before = await findWorkflowByName(db, tenantId, name)
  const readTarget = targetReader(caller)
  const steps = await checkEach(
    given,
    (index) => ['steps', String(index)],
    async ({ name, target }, index): Promise<Step> => {
      if (given.findIndex((step) => step.name === name) < index)
        refuse('INVALID_INPUT', `Two steps are named ${name}.`, ['name'])
      if (!stepKinds.some((kind) => target[kind])) {
        refuse('INVALID_INPUT', `A step's target must be ${STEP_KINDS_IN_WORDS}.`, ['target'])
      }
      const previous = before?.steps.find((step) => step.name === name)?.target
      return { name, target: (await readTarget(target, previous)) as StepTarget }
    },
  )
  return db.transaction(async (tx) => {
    await lockHome(caller, tx)
    return upsertWorkflow(tx, { id: newId('Workflow'), name, steps, updatedAt: tx.now, tenantId })
  })
}
