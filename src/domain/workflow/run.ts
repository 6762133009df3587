import { clearTrouble, noteProgress } from '../alert/attention.ts'
import { countResult, pauseIfHopeless } from '../alert/streak.ts'
import type { Changes } from '../changes.ts'
import { closeManualFire, handOffFire } from '../fire/fire.ts'
import { storeMessage } from '../fire/message.ts'
import { succeeded } from '../fire/results.ts'
import { newId } from '../ids.ts'
import { settleJob } from '../job/timing.ts'
import type { Result, Run, RunStep, Work, Workflow } from '../model.ts'
import { dequeue, enqueue, stepEntryId } from '../task/task.ts'

export const openStepIndex = (run: Run): number => run.steps.findIndex((step) => !step.result)

export function openStep(run: Run): RunStep {
  const step = run.steps[openStepIndex(run)]
  if (!step) throw new Error(`Run ${run.id} has no open step`)
  return step
}

/** What the steps so far gave, as each later step receives it. */
export function outputsOf(run: Run): Record<string, { output: unknown }> {
  const done = run.steps.flatMap(({ name, result }) => (result ? [[name, { output: result.output ?? null }]] : []))
  return Object.fromEntries(done)
}

/** How an ended run counts for its job: as its last step did, except that a skipped step is a failure. */
export function resultOfRun(run: Run): Result {
  const step = run.steps.findLast(({ result }) => result)
  if (!step?.result || run.status === 'SUCCEEDED') return { status: 'SUCCESS', source: 'SYSTEM' }
  const { reason, replaced, summary } = step.result
  return {
    status: run.status === 'CANCELLED' ? 'UNKNOWN' : 'FAILED',
    source: 'SYSTEM',
    reason,
    replaced,
    summary: `workflow step ${step.name}${summary ? `: ${summary}` : ''}`,
  }
}

export function noteRunChange(changes: Changes, run: Run): void {
  if (!changes.runs.added.has(run.id) && !changes.runs.changed.has(run.id)) {
    changes.events.push(['run', run.id, run.lineageId])
  }
  changes.runs.change(run)
}

function startStep(changes: Changes, work: Work, run: Run): void {
  const step = openStep(run)
  if (step.target.kind !== 'MESSAGE') {
    enqueue(changes, work, stepEntryId(work.fire.id, openStepIndex(run)), step.target)
    return
  }
  Object.assign(step, { attempts: 1, startedAt: +changes.now })
  run.status = 'RUNNING'
  const output = { messageId: storeMessage(changes, work.fire, step.target) }
  finishStep(changes, work, run, { status: 'SUCCESS', source: 'SYSTEM', output })
}

export function startRun(changes: Changes, work: Work, workflow: Workflow, input: unknown): void {
  const { job, fire } = work
  const progress = { attempts: 0, lastError: null, startedAt: null, finishedAt: null, result: null }
  const run = changes.runs.add({
    id: newId('WorkflowRun'),
    workflowId: workflow.id,
    fireId: fire.id,
    lineageId: fire.lineageId,
    status: 'PENDING',
    input,
    steps: workflow.steps.map((step) => ({ ...step, ...progress })),
    createdAt: changes.now,
    finishedAt: null,
  })
  work.run = run
  fire.workflowRunId = run.id
  if (!fire.manual) job.openRuns++
  handOffFire(changes, work)
  changes.events.push(['run', run.id, run.lineageId])
  startStep(changes, work, run)
}

/** Records the open step's result and, in the same transaction, starts the next step or ends the run. */
export function finishStep(changes: Changes, work: Work, run: Run, result: Result, at = changes.now): void {
  changes.touch(work.job)
  Object.assign(openStep(run), { result, finishedAt: +at })
  noteRunChange(changes, run)
  dequeue(changes, work)
  if (succeeded(result) && openStepIndex(run) >= 0) {
    noteProgress(changes, work)
    startStep(changes, work, run)
    return
  }
  const failure = result.reason === 'CANCELLED' ? 'CANCELLED' : 'FAILED'
  run.status = succeeded(result) ? 'SUCCEEDED' : failure
  run.finishedAt = at
  changes.ended.runs.push({ run, fire: work.fire })
  countResult(changes, work, resultOfRun(run))
  clearTrouble(changes, work)
  if (work.fire.manual) {
    closeManualFire(changes, work.job)
    return
  }
  work.job.openRuns--
  settleJob(changes, work.job)
  if (run.status === 'FAILED') pauseIfHopeless(changes, work)
}
