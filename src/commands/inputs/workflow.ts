import { z } from 'zod'
import type { StepTarget } from '../../domain/job/target.ts'
import type { Policy, Step } from '../../domain/model.ts'
import { checkEach, refuse } from '../../domain/refusal.ts'
import { checkTemplates } from '../../domain/template/index.ts'
import { faultsOfGraph, stepsBefore, withAfter } from '../../domain/workflow/graph.ts'
import { policy } from '../../spec/policy.ts'
import { MAX_STEPS, step, stepKinds, stepPolicyFields } from '../../spec/step.ts'
import { targetOutlines } from '../../spec/targets.ts'
import { list, parse, text } from './parse.ts'
import type { TargetInput, TargetReader } from './target.ts'

const kindNames = stepKinds.map((kind) => targetOutlines[kind].name)

const KINDS_IN_WORDS = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
  kindNames.map((kind) => `${/^[aeiou]/.test(kind) ? 'an' : 'a'} ${kind}`),
)

const stepInput = step.extend({
  after: list(text(100), MAX_STEPS).nullish(),
  target: z.custom<TargetInput>(),
  policy: z.custom<Record<string, unknown>>().nullish(),
})

export const workflowInput = z.object({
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

/** `stored` are the steps that these replace, whose secrets they may keep. */
export function readSteps(
  listed: z.output<typeof stepInput>[],
  readTarget: TargetReader,
  stored: Step[] = [],
): Promise<Step[]> {
  const given = withAfter(listed)
  const faults = faultsOfGraph(given)
  return checkEach(
    given,
    (index) => ['steps', String(index)],
    async ({ target, policy, ...fields }, index): Promise<Step> => {
      const fault = faults.find((each) => each.index === index)
      if (fault) refuse('INVALID_INPUT', fault.message, [fault.field])
      if (!kindNames.some((kind) => target[kind])) {
        refuse('INVALID_INPUT', `A step's target must be ${KINDS_IN_WORDS}.`, ['target'])
      }
      const previous = stored.find((step) => step.name === fields.name)?.target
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
}
