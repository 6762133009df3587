import type { Diagnosis } from '../alert/explanations.ts'
import { isPulled } from '../job/target.ts'
import type { Job, RunStep } from '../model.ts'
import { isInactive } from '../task/claim.ts'
import { MINUTE, spanInWords } from '../time.ts'
import { hasFailed } from './outcome.ts'
import { policyOfStep } from './policy.ts'

const isUnclaimed = ({ target, isOpen, heartbeatAt }: RunStep) => isOpen && isPulled(target) && !heartbeatAt

/** Of the open steps, the one that is likeliest to be in trouble. */
export function stepToTellOf(steps: RunStep[]): RunStep | undefined {
  const open = steps.filter(({ isOpen }) => isOpen)
  return open.find(({ lastError }) => lastError) ?? open.find(isUnclaimed) ?? open[0]
}

const trouble = (stage: Diagnosis['stage'], summary: string, hint: string): Diagnosis => ({ stage, summary, hint })

/** How a run stands whose work goes on. `isTroubled` is set once a worker counts as absent. */
export function diagnoseOpenRun(
  steps: RunStep[],
  job: Job,
  isTroubled: boolean,
  now: Date,
  subject: string,
): Diagnosis {
  const begins = `${subject} was handed off, and`
  const open = steps.filter(({ isOpen }) => isOpen)
  const unclaimed = isTroubled && open.find(isUnclaimed)
  if (unclaimed) {
    return trouble(
      'DELIVERY',
      `${begins} workflow step ${unclaimed.name} waits for its agent to claim it, but no worker has come.`,
      'Start the agent (for a command, `cronfire runner`). If it is running, check its labels and whether it has room.',
    )
  }
  for (const step of open) {
    const silence = +now - +(step.heartbeatAt ?? now)
    if (silence > MINUTE) {
      const summary = `${begins} the agent of workflow step ${step.name} has been silent for ${spanInWords(silence)}.`
      return trouble(
        'RESULT',
        summary,
        'Check that the agent is still running; if it stays silent, the step will time out.',
      )
    }
    if (step.workerName && isInactive(step, policyOfStep(step, job.policy), now, [])) {
      const hint = 'It has been told to stop. Find out where the agent is stuck, or raise inactivityTimeoutSeconds.'
      return trouble('RESULT', `${begins} workflow step ${step.name} has stopped making progress.`, hint)
    }
  }
  const late = steps.find(({ lateRun }) => lateRun === 'RUNNING')
  if (late) {
    const summary = `${begins} workflow step ${late.name} timed out in silence, but its agent is back and still running it.`
    return trouble('RESULT', summary, 'Wait for its report, then resume the run. If the step succeeded, it is kept.')
  }
  const others = open.length > 1 ? ` and ${open.length - 1} more` : ''
  const where = `${begins} its run is at workflow step ${open[0]?.name}${others}`
  const failed = steps.find(hasFailed)
  return failed
    ? trouble(
        'RESULT',
        `${where}, but step ${failed.name} has failed.`,
        'The run fails once its other steps have ended.',
      )
    : { stage: 'HEALTHY', summary: `${where}. It has not succeeded yet.`, hint: null }
}

/** For a run that ended badly, where a retry would also repeat what went well. */
export const resumeHint = (fireId: string): string =>
  `To keep the steps that succeeded, run \`cronfire retry ${fireId} --from-failed\`.`
