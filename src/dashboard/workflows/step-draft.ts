// A step is typed into the same fields as a job is, so its draft is a job's with a little more.
import { spec, targetKindOf } from '../../client/definition.ts'
import type { Problem } from '../api/action.ts'
import { BLANK, type Draft, draftPart, prefixOf, targetKindIn } from '../editor/draft.ts'
import { readFields } from '../editor/input.ts'
import {
  Definition_StepFragmentDoc,
  type Definition_StepFragment as SavedStep,
  type StepCondition,
  type TargetKind,
  type WorkflowStepInput,
} from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { TARGET_KINDS } from '../jobs/target-kinds.ts'
import type { Look } from '../ui/badge.tsx'

export type { SavedStep }

/** All that a person sets on a step. ../codegen.ts makes it from the specification. */
export const StepFragment = Definition_StepFragmentDoc

export const WorkflowQuery = graphql(`
  query Workflow($id: ID!) {
    workflow(id: $id) { id name updatedAt adminsOnly tenant { id key } steps { ...Definition_step } }
  }
`)

export const STEP_POLICY = spec.policy.filter(({ name }) => spec.step.policy.includes(name))

/** `after` holds keys, so that a step can be renamed. */
export type StepDraft = Draft & { key: number; after: number[]; when: StepCondition }

const CONDITIONS = { SUCCEEDED: null, FAILED: 'On failure', ALWAYS: 'Always' }

export function lookOfStep(kind: TargetKind, when: StepCondition): Look {
  const { label, icon } = TARGET_KINDS[kind]
  return { label: CONDITIONS[when] ?? label, icon, tone: 'neutral' }
}

export function blankStep(others: StepDraft[], after: number[], target: TargetKind): StepDraft {
  const key = Math.max(-1, ...others.map(({ key }) => key)) + 1
  return { ...BLANK, when: 'SUCCEEDED', ...draftPart('', spec.step.fields), name: `step${key + 1}`, key, after, target }
}

export function draftsOf(steps: readonly SavedStep[]): StepDraft[] {
  const names = steps.map(({ name }) => name)
  return steps.map((step, key) => {
    const kind = targetKindOf(step.target)
    const after = step.after.map((name) => names.indexOf(name))
    return {
      ...blankStep([], after, kind.kind),
      ...draftPart('', spec.step.fields, step),
      ...draftPart(prefixOf('target', kind), kind.fields, step.target),
      ...draftPart('policy.', STEP_POLICY, step.policy),
      key,
    }
  })
}

/** What came after the step comes after what that came after. */
export function without(steps: StepDraft[], gone: StepDraft): StepDraft[] {
  const bridged = (after: number[]) => [...new Set(after.flatMap((key) => (key === gone.key ? gone.after : key)))]
  return steps.filter(({ key }) => key !== gone.key).map((step) => ({ ...step, after: bridged(step.after) }))
}

/** Its problems have the paths that the server would give them. */
export function readSteps(drafts: StepDraft[]): { steps: WorkflowStepInput[]; problems: Problem[] } {
  const names = new Map(drafts.map(({ key, name }) => [key, name.trim()]))
  const problems: Problem[] = []
  const steps = drafts.map((draft, index) => {
    const [own, kind] = [[] as Problem[], targetKindIn(draft)]
    const step = {
      ...readFields(draft, '', spec.step.fields, own),
      // A step without a name is refused for that, and not once more by each step after it.
      after: draft.after.flatMap((key) => names.get(key) || []),
      target: { [kind.name]: readFields(draft, prefixOf('target', kind), kind.fields, own) },
      policy: readFields(draft, 'policy.', STEP_POLICY, own),
    }
    problems.push(...own.map((each) => ({ ...each, field: ['input', 'steps', String(index), ...(each.field ?? [])] })))
    return step
  })
  return { steps, problems }
}
