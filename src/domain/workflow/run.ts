import { clearTrouble, noteProgress } from '../alert/attention.ts'
import { countResult, pauseIfHopeless } from '../alert/streak.ts'
import type { Changes } from '../changes.ts'
import { closeManualFire, handOffFire } from '../fire/fire.ts'
import { storeMessage } from '../fire/message.ts'
import { succeeded } from '../fire/results.ts'
import { newId } from '../ids.ts'
import { settleJob } from '../job/timing.ts'
import type { Result, Run, RunStep, Work, Workflow } from '../model.ts'
import { dequeue, enqueue, stepId } from '../task/task.ts'

const hasSucceeded = ({ result }: RunStep) => result !== null && succeeded(result)

/** The step that decides how a run ends, unless all succeed. A failure counts before a stop. */
function decidingStep(steps: RunStep[]): RunStep | undefined {
  const unsuccessful = steps.filter((step) => step.result && !hasSucceeded(step))
  return unsuccessful.find(({ result }) => result?.reason !== 'CANCELLED') ?? unsuccessful[0]
}

/** What the steps so far gave, as each later step receives it. */
export function outputsOf(steps: RunStep[]): Record<string, { output: unknown }> {
  const done = steps.flatMap(({ name, result }) => (result ? [[name, { output: result.output ?? null }]] : []))
  return Object.fromEntries(done)
}

/** How an ended run counts for its job: as its deciding step did, except that a skipped step is a failure. */
export function resultOfRun(steps: RunStep[]): Result {
  const step = decidingStep(steps)
  if (!step?.result) return { status: 'SUCCESS', source: 'SYSTEM' }
  const { reason, replaced, summary } = step.result
  return {
    status: reason === 'CANCELLED' ? 'UNKNOWN' : 'FAILED',
    source: 'SYSTEM',
    reason,
    replaced,
    summary: `workflow step ${step.name}${summary ? `: ${summary}` : ''}`,
  }
}

export function noteRunChange(changes: Changes, run: Run): void {
  if (!changes.runs.added.has(run.id) && !changes.runs.changed.has(run.id)) {
    changes.emit(run, ['run', run.id, run.lineageId])
  }
  changes.runs.change(run)
}

/** A step that can begin: all that it comes after have succeeded, and the run is not failing. */
function nextStep(steps: RunStep[]): RunStep | undefined {
  if (decidingStep(steps)) return undefined
  const done = new Set(steps.filter(hasSucceeded).map(({ name }) => name))
  return steps.find(({ isOpen, result, after }) => !isOpen && !result && after.every((name) => done.has(name)))
}

function startStep(changes: Changes, work: Work, run: Run, step: RunStep): void {
  changes.steps.change(step)
  if (step.target.kind !== 'MESSAGE') {
    step.isOpen = true
    enqueue(changes, { ...work, step, task: null })
    return
  }
  const output = { messageId: storeMessage(changes, work.fire, step.target) }
  const result: Result = { status: 'SUCCESS', source: 'SYSTEM', output }
  Object.assign(step, { attempts: 1, startedAt: changes.now, finishedAt: changes.now, result })
  run.status = 'RUNNING'
}

function endRun(changes: Changes, work: Work, run: Run, at: Date): void {
  const { job, fire, steps } = work
  const result = resultOfRun(steps)
  const failure = result.reason === 'CANCELLED' ? 'CANCELLED' : 'FAILED'
  run.status = succeeded(result) ? 'SUCCEEDED' : failure
  run.finishedAt = at
  changes.ended.runs.push({ run, fire })
  countResult(changes, work, result)
  clearTrouble(changes, work)
  if (fire.manual) {
    closeManualFire(changes, work)
    return
  }
  job.openRuns--
  settleJob(changes, job)
  if (run.status === 'FAILED') pauseIfHopeless(changes, work)
}

/** Starts every step that can begin, and ends the run once none is open. */
function advance(changes: Changes, work: Work, run: Run, at: Date): void {
  for (let step = nextStep(work.steps); step; step = nextStep(work.steps)) startStep(changes, work, run, step)
  if (!work.steps.some(({ isOpen }) => isOpen)) endRun(changes, work, run, at)
}

const notBegun = {
  isOpen: false,
  attempts: 0,
  lastError: null,
  result: null,
  lateResult: null,
  lateRun: null,
  claimHash: null,
  workerName: null,
  fingerprint: null,
  progressNote: null,
  startedAt: null,
  heartbeatAt: null,
  progressAt: null,
  finishedAt: null,
}

export function startRun(changes: Changes, work: Work, workflow: Workflow, input: unknown): void {
  const { job, fire } = work
  const run = changes.runs.add({
    id: newId('WorkflowRun'),
    workflowId: workflow.id,
    fireId: fire.id,
    lineageId: fire.lineageId,
    tenantId: fire.tenantId,
    status: 'PENDING',
    input,
    createdAt: changes.now,
    finishedAt: null,
  })
  work.run = run
  work.steps = workflow.steps.map(({ name, target, after }, index) => {
    const [number, before] = [index + 1, workflow.steps[index - 1]]
    const place = { id: stepId(fire.id, number), runId: run.id, number, after: after ?? (before ? [before.name] : []) }
    return changes.steps.add({ ...place, name, target, ...notBegun })
  })
  fire.workflowRunId = run.id
  if (!fire.manual) job.openRuns++
  handOffFire(changes, work)
  changes.emit(run, ['run', run.id, run.lineageId])
  advance(changes, work, run, changes.now)
}

/** Records a step's result and, in the same transaction, starts the steps that waited for it or ends the run. */
export function finishStep(changes: Changes, work: Work, result: Result, at: Date): void {
  const { run, step } = work
  if (!run || !step) throw new Error(`The work of ${work.fire.id} is no step`)
  changes.touch(work.job)
  changes.steps.change(Object.assign(step, { result, finishedAt: at, isOpen: false }))
  noteRunChange(changes, run)
  dequeue(changes, work)
  noteProgress(changes, work)
  advance(changes, work, run, at)
}
