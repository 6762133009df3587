import { defaultPolicy } from '../../spec/defaults.ts'
import { targets } from '../../spec/targets.ts'
import type { Policy, RunStep } from '../model.ts'

const USUAL_ATTEMPTS = defaultPolicy('WORKFLOW').maxAttempts

/** A step has its job's policy, apart from the defaults of its own kind. Tries that the job asks for hold for every kind. */
export const policyOfStep = ({ target }: Pick<RunStep, 'target'>, ofJob: Policy): Policy => ({
  ...ofJob,
  ...targets[target.kind].policy,
  ...(ofJob.maxAttempts !== USUAL_ATTEMPTS && { maxAttempts: ofJob.maxAttempts }),
})
