import { z } from 'zod'
import { requireTenantAllows } from '../../domain/access/access.ts'
import { newId } from '../../domain/ids.ts'
import type { StepTarget } from '../../domain/job/target.ts'
import type { Policy, Step, Workflow } from '../../domain/model.ts'
import { checkEach, refuse } from '../../domain/refusal.ts'
import { checkTemplates } from '../../domain/template/index.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import { requireAsExpected } from '../../domain/workflow/expected.ts'
import { faultsOfGraph, stepsBefore, withAfter } from '../../domain/workflow/graph.ts'
import { policy } from '../../spec/policy.ts'
import { MAX_STEPS, step, stepKinds, stepPolicyFields } from '../../spec/step.ts'
import { targetOutlines } from '../../spec/targets.ts'
import { holdPools } from '../../store/pool/pools.ts'
import { findWorkflowByName, lockWorkflowName, upsertWorkflow } from '../../store/workflow/workflows.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { list, parse, text } from '../inputs/parse.ts'
import { type TargetInput, targetReader } from '../inputs/target.ts'

const kindNames = stepKinds.map((kind) => targetOutlines[kind].name)

const KINDS_IN_WORDS = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
  kindNames.map((kind) => `${/^[aeiou]/.test(kind) ? 'an' : 'a'} ${kind}`),
)

const stepInput = step.extend({
  after: list(text(100), MAX_STEPS).nullish(),
  target: z.custom<TargetInput>(),
  policy: z.custom<Record<string, unknown>>().nullish(),
})

const workflowInput = z.object({
  name: text(255),
  steps: list(stepInput, MAX_STEPS).refine((steps) => steps.length > 0, 'needs at least one step'),
  expectNew: z.boolean().nullish(),
  expectedUpdatedAt: z.date().nullish(),
})

/** Only what was given, as the rest follows the job that starts the run. */
function readOwnPolicy(given: Record<string, unknown>): Partial<Policy> | null {
  const names = Object.keys(given).filter((name) => given[name] != null)
  const misplaced = names.find((name) => !stepPolicyFields.some((field) => field.name === name))
  if (misplaced) refuse('INVALID_INPUT', `${misplaced} is for a job, and a step cannot set it.`, ['policy', misplaced])
  const parsed = Object.entries(parse(policy, given, ['policy'])).filter(([name]) => names.includes(name))
  return parsed.length > 0 ? Object.fromEntries(parsed) : null
}

/** Saving under a name that exists replaces that workflow's steps, for later runs. */
export async function saveWorkflow(caller: Caller, value: unknown): Promise<Workflow> {
  const { db, principal } = caller
  requireTenantAllows(principal, 'WORKFLOW', null)
  const { name, steps: listed, ...expected } = parse(workflowInput, value)
  const tenantId = homeIdOf(caller)
  const before = await findWorkflowByName(db, tenantId, name)
  requireUse(principal, before, ['name'])
  const given = withAfter(listed)
  const faults = faultsOfGraph(given)
  const readTarget = targetReader(caller)
  const steps = await checkEach(
    given,
    (index) => ['steps', String(index)],
    async ({ target, policy, ...fields }, index): Promise<Step> => {
      const fault = faults.find((each) => each.index === index)
      if (fault) refuse('INVALID_INPUT', fault.message, [fault.field])
      if (!kindNames.some((kind) => target[kind])) {
        refuse('INVALID_INPUT', `A step's target must be ${KINDS_IN_WORDS}.`, ['target'])
      }
      const previous = before?.steps.find((step) => step.name === fields.name)?.target
      const ownPolicy = readOwnPolicy(policy ?? {})
      const step = {
        ...fields,
        target: (await readTarget(target, previous, fields.templates)) as StepTarget,
        ownPolicy,
      }
      if (step.templates)
        checkTemplates(step.target, { of: 'step', after: stepsBefore(step, given).map(({ name }) => name) })
      return step
    },
  )
  return db.transaction(async (tx) => {
    const pools = steps.map(({ ownPolicy }) => ownPolicy?.pool)
    await checkEach(pools, (index) => ['steps', String(index)], await holdPools(tx, tenantId, pools))
    await lockHome(caller, tx)
    // An admin may have given it a command meanwhile.
    await lockWorkflowName(tx, tenantId, name)
    const stored = await findWorkflowByName(tx, tenantId, name)
    requireUse(principal, stored, ['name'])
    requireAsExpected(stored, steps, expected)
    return upsertWorkflow(tx, { id: newId('Workflow'), name, steps, updatedAt: tx.now, tenantId })
  })
}
