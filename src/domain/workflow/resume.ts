// Going on from the failed steps of a run. That is a retry of its fire, whose run keeps what succeeded.
import { succeeded } from '../fire/results.ts'
import { isBusy, STILL_FIRING } from '../job/status.ts'
import type { Job, Run, RunStep, Work, Workflow } from '../model.ts'
import type { UserError } from '../refusal.ts'

/** What rules it out, beside whatever rules out a retry. `job` is the newest of its lineage. */
export function obstacleToResume(job: Job, run: Run | null): Pick<UserError, 'code' | 'message'> | null {
  if (!run) return { code: 'INVALID_INPUT', message: 'This fire started no workflow run. Retry it instead.' }
  if (job.target.kind !== 'WORKFLOW' || job.target.workflowId !== run.workflowId) {
    return { code: 'INVALID_INPUT', message: 'Its job no longer starts this workflow. Retry the fire instead.' }
  }
  return job.policy.overlap !== 'ALLOW' && isBusy(job) ? STILL_FIRING : null
}

type Kept = Pick<RunStep, 'result' | 'attempts' | 'startedAt' | 'finishedAt' | 'keptFromId'>

/**
 * What the steps of the workflow, as it is saved now, keep from an earlier run, by name. A step that succeeded runs
 * again only if one that it comes after does, as a step that tidies up must.
 */
export function keptSteps(
  { steps }: Pick<Workflow, 'steps'>,
  earlier: Pick<Work, 'fire' | 'steps'>,
): Map<string, Kept> {
  const before = new Map(earlier.steps.map((step) => [step.name, step]))
  const kept = new Map<string, Kept>()
  /** Kept, or sure to be skipped again. */
  const settled = new Set<string>()
  for (let size = -1; size < settled.size; ) {
    size = settled.size
    for (const { name, after, when } of steps) {
      if (settled.has(name) || !after.every((other) => settled.has(other))) continue
      const old = before.get(name)
      const result = [old?.result, old?.lateResult].find((each) => each && succeeded(each))
      const isUnneeded = when === 'FAILED' || (when === 'SUCCEEDED' && !after.every((other) => kept.has(other)))
      if (isUnneeded || result) settled.add(name)
      if (isUnneeded || !old || !result) continue
      const { attempts, startedAt, finishedAt } = old
      kept.set(name, { result, attempts, startedAt, finishedAt, keptFromId: old.keptFromId ?? earlier.fire.id })
    }
  }
  return kept
}
