import { defaultPolicy } from '../../spec/defaults.ts'
import { targets } from '../../spec/targets.ts'
import type { Policy, RunStep } from '../model.ts'

const USUAL_ATTEMPTS = defaultPolicy('WORKFLOW').maxAttempts

/** A step's own policy over the defaults of its kind, over its job's. Tries that the job asks for hold for every kind. */
export const policyOfStep = ({ target, ownPolicy }: Pick<RunStep, 'target' | 'ownPolicy'>, ofJob: Policy): Policy => ({
  ...ofJob,
  ...targets[target.kind].policy,
  ...(ofJob.maxAttempts !== USUAL_ATTEMPTS && { maxAttempts: ofJob.maxAttempts }),
  ...ownPolicy,
})
