// {{ References }} in a target: checked when it is saved, and filled in once, when its fire or step starts.
import type { Target } from '../job/target.ts'
import type { Fire, JobVersion, Result, Work } from '../model.ts'
import { type Filled, fillTemplates } from './fill.ts'
import { lookUp } from './values.ts'

export { checkTemplates } from './check.ts'

export const needsPreviousResult = ({ templates, target }: JobVersion): boolean =>
  templates && JSON.stringify(target).includes('previousResult')

/** A fire that makes up for the past builds on what came before its own time, not on the job's latest success. */
export const isOfThePast = ({ backfillId, retryOfId }: Fire): boolean => backfillId !== null || retryOfId !== null

/** Fires that succeeded, oldest first, by lineage. */
export type Successes = Map<string, Pick<Fire, 'id' | 'scheduledFor' | 'result'>[]>

function previousResultOf({ job, fire }: Work, successes?: Successes): Result | null {
  const found = successes
    ?.get(job.lineageId)
    ?.findLast(({ id, scheduledFor }) =>
      isOfThePast(fire) ? scheduledFor < fire.scheduledFor : id === job.lastSuccessId,
    )
  return found?.result ?? null
}

/** `target` is that of the work's step, or else of its job. Without `templates`, it is returned as it is. */
export function fillTarget<T extends Target>(work: Work, target: T, successes?: Successes): Filled<T> {
  if (!(work.step ?? work.source).templates) return { target }
  const facts = { ...work, previousResult: previousResultOf(work, successes) }
  return fillTemplates(target, (reference) => lookUp(reference, facts))
}
