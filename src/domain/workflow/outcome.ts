// What the results of steps mean for the steps after them, and for their run.
import { isOpen, skipped, succeeded } from '../fire/results.ts'
import type { Result, Run, RunStep } from '../model.ts'
import { stepsBefore } from './graph.ts'

export type StepStatus = 'WAITING' | 'PENDING' | 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'SKIPPED' | 'CANCELLED'

export const hasSucceeded = ({ result }: RunStep): boolean => result !== null && succeeded(result)

export const wasStopped = ({ result }: RunStep): boolean => result?.reason === 'CANCELLED' && !result.passedOver

/** Any other end of a step that its run came to. That includes a skip for a target that is gone, or by its agent. */
export const hasFailed = (step: RunStep): boolean =>
  step.result !== null && !step.result.passedOver && !hasSucceeded(step) && !wasStopped(step)

export function statusOfStep(step: RunStep, run: Run): StepStatus {
  if (step.isOpen) return step.startedAt ? 'RUNNING' : 'PENDING'
  if (hasSucceeded(step)) return 'SUCCEEDED'
  if (hasFailed(step)) return 'FAILED'
  if (wasStopped(step)) return 'CANCELLED'
  return !step.result && isOpen(run) ? 'WAITING' : 'SKIPPED'
}

const passedOver = (why: Result['passedOver'], summary: string): Result => ({
  ...skipped(why === 'STOP' ? 'CANCELLED' : 'CONDITION', summary),
  passedOver: why,
})

export const stoppedFirst = (): Result => passedOver('STOP', 'the run was stopped before this step')

/** The result of a step that is not to run, now that all of `before` have ended. Null if it is to run. */
export function reasonToSkip({ when }: Pick<RunStep, 'when'>, before: RunStep[]): Result | null {
  if (when === 'ALWAYS') return null
  const failed = before.find(hasFailed)
  const cutOff = before.find(({ result }) => result?.passedOver === 'FAILURE')
  if (when === 'FAILED') {
    return failed || cutOff ? null : passedOver('NO_FAILURE', 'it runs only after a failure, and there was none')
  }
  if (failed) return passedOver('FAILURE', `step ${failed.name} failed`)
  // It names the step that failed, however far back that is.
  if (cutOff) return passedOver('FAILURE', cutOff.result?.summary ?? '')
  const unneeded = before.find((step) => !hasSucceeded(step))
  return unneeded ? passedOver('NO_FAILURE', `step ${unneeded.name} was skipped`) : null
}

/** What the steps that `step` comes after gave, by name. Those beside it are left out, as they may not have ended. */
export function outputsBefore(step: RunStep, steps: RunStep[]): Record<string, { output: unknown }> {
  const ran = stepsBefore(step, steps).filter(({ result }) => !result?.passedOver)
  return Object.fromEntries(ran.map(({ name, result }) => [name, { output: result?.output ?? null }]))
}

/** The step that decides how a run ends, unless all went well: the first to fail, or else one that was stopped. */
function decidingStep(steps: RunStep[]): RunStep | undefined {
  const failed = steps.filter(hasFailed).sort((a, b) => Number(a.finishedAt) - Number(b.finishedAt))
  return failed[0] ?? steps.find(wasStopped)
}

/** How an ended run counts for its job. A failed step fails it, whatever the later steps did. */
export function resultOfRun(steps: RunStep[]): Result {
  const step = decidingStep(steps)
  if (!step?.result) return { status: 'SUCCESS', source: 'SYSTEM' }
  const { reason, replaced, silent, unfilled, exitCode, summary } = step.result
  const cause = exitCode ? `exit code ${exitCode}` : summary
  return {
    status: reason === 'CANCELLED' ? 'UNKNOWN' : 'FAILED',
    source: 'SYSTEM',
    reason,
    replaced,
    silent,
    unfilled,
    summary: `workflow step ${step.name}${cause ? `: ${cause}` : ''}`,
  }
}
