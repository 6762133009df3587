import { z } from 'zod'
import { choice, field, fieldsOf } from './field.ts'
import { policyFields } from './policy.ts'
import { type TargetKind, targetKinds } from './targets.ts'
import { text } from './values.ts'

export const MAX_STEPS = 100

/** The plain fields of a workflow's step. It also has `after`, a target and a policy. */
export const step = z.object({
  name: field('text', text(100), {
    label: 'Name',
    api: { input: 'Later steps get its output as `steps.NAME.output`.' },
  }),
  when: choice(
    {
      name: 'StepCondition',
      description: 'How the steps that a step comes after must have ended for it to run. Otherwise it is skipped.',
      values: {
        SUCCEEDED: 'All of them succeeded. The default.',
        FAILED: 'One of them failed, or was skipped because of a failure.',
        ALWAYS: 'However they ended.',
      },
    },
    {
      label: 'When',
      default: 'SUCCEEDED',
      api: { statesDefault: true },
      editor: {
        label: 'Runs when',
        options: { SUCCEEDED: 'They all succeeded', FAILED: 'One of them failed', ALWAYS: 'They have ended, however' },
      },
    },
  ),
  templates: field('boolean', z.boolean(), {
    label: 'References',
    default: false,
    description: 'Fills in {{ references }} in the target, such as {{ steps.NAME.output.id }}.',
    editor: { label: 'Fill in {{ references }}' },
  }),
})

export type StepFields = z.output<typeof step>

export const stepFields = fieldsOf(step)

/** These are about occurrences, or a job as a whole. */
const JOBS_OWN = ['missed', 'overlap', 'jitterSeconds', 'pauseAfterLosses', 'pauseAfterSeconds', 'warnAfterSeconds']

/** What a step's policy may set. */
export const stepPolicyFields = policyFields.filter(({ name }) => !JOBS_OWN.includes(name))

const NO_STEPS: string[] = ['WORKFLOW', 'PING']

export const stepKinds: TargetKind[] = targetKinds.map(({ kind }) => kind).filter((kind) => !NO_STEPS.includes(kind))
