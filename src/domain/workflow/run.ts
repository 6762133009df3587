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
import { fillTarget } from '../template/index.ts'
import { reasonToSkip, resultOfRun, stoppedFirst, wasStopped } from './outcome.ts'
import { keptSteps } from './resume.ts'

export function noteRunChange(changes: Changes, run: Run): void {
  if (!changes.runs.added.has(run.id) && !changes.runs.changed.has(run.id)) {
    changes.emit(run, ['run', run.id, run.lineageId])
  }
  changes.runs.change(run)
}

/** Starts the step. It may then have ended already, as a message has. */
function startStep(changes: Changes, work: Work, run: Run, step: RunStep): void {
  changes.steps.change(step)
  const own = { ...work, step, task: null }
  const { target, unfilled } = fillTarget(own, step.target)
  if (!target) {
    Object.assign(step, { finishedAt: changes.now, result: unfilled })
    return
  }
  if (target.kind !== 'MESSAGE') {
    step.isOpen = true
    enqueue(changes, own, target)
    return
  }
  const output = { messageId: storeMessage(changes, work.fire, target) }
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
  changes.ended.work.push({ ...work, step: null })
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

const isWaiting = ({ isOpen, result }: RunStep) => !isOpen && !result

/** Starts or skips each of `steps` that no longer waits for another, then those that this frees. */
function decide(changes: Changes, work: Work, run: Run, steps: RunStep[]): void {
  const byName = new Map(steps.length > 0 ? work.steps.map((step) => [step.name, step]) : [])
  const queue = [...steps]
  for (const step of queue) {
    if (!isWaiting(step) || !step.after.every((name) => byName.get(name)?.result)) continue
    const result = reasonToSkip(
      step,
      step.after.flatMap((name) => byName.get(name) ?? []),
    )
    if (result) changes.steps.change(Object.assign(step, { result, finishedAt: changes.now }))
    else startStep(changes, work, run, step)
    if (!step.result) continue
    changes.ended.work.push({ ...work, step })
    queue.push(...waitingFor(step, work.steps))
  }
}

const waitingFor = ({ name }: RunStep, steps: RunStep[]) =>
  steps.filter((step) => isWaiting(step) && step.after.includes(name))

function endIfIdle(changes: Changes, work: Work, run: Run, at: Date): void {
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
  retriedAt: null,
  heartbeatAt: null,
  progressAt: null,
  finishedAt: null,
  keptFromId: null,
  calls: null,
}

/** A run that goes on from an `earlier` one keeps what succeeded in that. */
export function startRun(changes: Changes, work: Work, workflow: Workflow, input: unknown, earlier?: Work): void {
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
  const kept = earlier && keptSteps(workflow, earlier)
  work.steps = workflow.steps.map((step, index) => {
    const place = { id: stepId(fire.id, index + 1), runId: run.id, number: index + 1 }
    return changes.steps.add({ ownPolicy: null, ...step, ...place, ...notBegun, ...kept?.get(step.name) })
  })
  fire.workflowRunId = run.id
  if (!fire.manual) job.openRuns++
  handOffFire(changes, work)
  changes.emit(run, ['run', run.id, run.lineageId])
  decide(changes, work, run, work.steps)
  endIfIdle(changes, work, run, changes.now)
}

/** Records a step's result and, in the same transaction, starts the steps that waited for it or ends the run. */
export function finishStep(changes: Changes, work: Work, result: Result, at: Date): void {
  const { run, step } = work
  if (!run || !step) throw new Error(`The work of ${work.fire.id} is no step`)
  changes.touch(work.job)
  changes.steps.change(Object.assign(step, { result, finishedAt: at, isOpen: false }))
  changes.ended.work.push(work)
  noteRunChange(changes, run)
  dequeue(changes, work)
  noteProgress(changes, work)
  if (wasStopped(step)) {
    for (const waiting of work.steps.filter(isWaiting)) {
      changes.steps.change(Object.assign(waiting, { result: stoppedFirst(), finishedAt: at }))
    }
  }
  decide(changes, work, run, waitingFor(step, work.steps))
  endIfIdle(changes, work, run, at)
}
