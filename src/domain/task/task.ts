// The states of a task, and the moves between them:
//   HELD -> READY <-> SENDING     for what a node sends
//   HELD <-> OFFERED -> CLAIMED   for what a worker claims
//   WAITING -> READY or OFFERED   for what waits in line: for a place, or for a worker's next try
import { ABSENT_AFTER_MS } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { type Destination, destinationOf, isPulled, type Target } from '../job/target.ts'
import { nextDueAt } from '../job/timing.ts'
import type { Fire, OpenWork, Policy, RunStep, Task, TaskKind, TaskWork, Work } from '../model.ts'
import { lineOf } from '../pool/line.ts'
import { later, SECOND } from '../time.ts'
import { policyOfStep } from '../workflow/policy.ts'

/** The row that shows how the work is going, and keeps that once its task is gone. */
export const progressOf = (work: Pick<Work, 'fire' | 'step'>): Fire | RunStep => work.step ?? work.fire

export const targetOf = ({ source, step, task }: Work): Target => task?.target ?? step?.target ?? source.target

/** The policy that governs the work's task. */
export const policyOf = ({ source, step }: Pick<Work, 'source' | 'step'>): Policy =>
  step ? policyOfStep(step, source.policy) : source.policy

export const hasJob = (work: TaskWork): work is OpenWork => work.task.kind !== 'PUSH'

export const stepId = (fireId: string, stepNumber: number): string => `${fireId}_${stepNumber}`

/** The same on every try and on a retry by hand, and different for each step of a run. */
export function deliveryIdOf({ fire, step }: Pick<Work, 'fire' | 'step'>): string {
  const id = fire.deliveryId ?? fire.id
  return step ? stepId(id, step.number) : id
}

export const fireIdOfTask = (taskId: string): string => taskId.replace(/_\d{1,3}$/, '')

/** Names one try of a task. */
export const leaseKey = ({ id, attempts }: Pick<Task, 'id' | 'attempts'>): string => `${id} ${attempts}`

export function newTask(id: string, kind: TaskKind, { host, lane }: Destination, maxAttempts: number, now: Date): Task {
  return {
    id,
    kind,
    state: 'READY',
    lineageId: null,
    tenantId: null,
    fireId: null,
    backfillId: null,
    push: null,
    target: null,
    host,
    lane,
    attempts: 0,
    maxAttempts,
    dueAt: now,
    giveUpAt: null,
    owed: null,
    owedFrom: null,
    leasedTo: null,
    fingerprint: null,
    agentId: null,
    checkAt: null,
    line: null,
    placedUntil: null,
    createdAt: now,
  }
}

/** Gives a fire or a step its task, which waits for a node or for a worker. `filled` is from `fillTarget`. */
export function enqueue(changes: Changes, work: Work, filled?: Target): Task {
  const { job, fire, step } = work
  const { maxAttempts, pool } = policyOf(work)
  const target = targetOf(work)
  const task = newTask(progressOf(work).id, step ? 'STEP' : 'FIRE', destinationOf(target), maxAttempts, changes.now)
  task.lineageId = fire.lineageId
  task.tenantId = fire.tenantId
  task.fireId = fire.id
  if (filled && filled !== target) task.target = filled
  task.backfillId = fire.backfillId
  task.giveUpAt = fire.backfillId ? null : nextDueAt(job)
  changes.tasks.add(task)
  if (pool) task.line = lineOf(fire.tenantId, pool)
  // A run's later steps go before those of younger runs, so that what has begun also ends.
  if (work.run && (pool || fire.tenantId)) task.dueAt = work.run.createdAt
  if (isPulled(target)) {
    task.agentId = target.agentId
    offer(changes, work, task)
  } else if (pool || (step && fire.tenantId)) waitInLine(changes, task)
  work.task = task
  changes.queued.add(work)
  return task
}

/** Lets the workers of its agent claim the task. The claim timeout counts from here. */
export function offer(changes: Changes, work: Work, task: Task): void {
  const checkAt = later(changes.now, Math.min(policyOf(work).claimTimeoutSeconds * SECOND, ABSENT_AFTER_MS))
  const unclaimed = { leasedTo: null, fingerprint: null, createdAt: changes.now }
  changes.tasks.change(Object.assign(task, { state: 'OFFERED', checkAt, ...unclaimed }))
}

/** Keeps the task from nodes and workers until `dueAt`, and then until it is given a place. No timeout runs meanwhile. */
export function waitInLine(changes: Changes, task: Task, dueAt = task.dueAt ?? task.createdAt): void {
  task.line ??= lineOf(task.tenantId, null)
  const idle = { leasedTo: null, fingerprint: null, checkAt: null, placedUntil: null }
  changes.tasks.change(Object.assign(task, { state: 'WAITING', dueAt, ...idle }))
}

/** Has the task wait for another try, without its place. Whether its tenant has a limit is looked up when it is due. */
export function waitForRetry(changes: Changes, task: Task, dueAt: Date): void {
  if (task.line || task.agentId || (task.tenantId && task.fireId)) waitInLine(changes, task, dueAt)
  else releaseLease(changes, task, dueAt)
}

/** Keeps a fire PENDING until the work before it has ended. */
export function hold(changes: Changes, work: Work): void {
  dequeue(changes, work)
  Object.assign(enqueue(changes, work), { state: 'HELD', agentId: null, dueAt: null, checkAt: null })
  work.job.heldFires++
}

export function dequeue(changes: Changes, work: Work): void {
  if (!work.task) return
  if (work.task.state === 'HELD') work.job.heldFires--
  work.job.runCount -= work.task.owed ?? 0
  if (work.task.line || work.task.tenantId) changes.hints.add('places')
  changes.tasks.remove(work.task)
  work.task = null
}

export function leaseToNode(changes: Changes, task: Task, nodeId: string): void {
  task.state = 'SENDING'
  task.leasedTo = nodeId
  task.attempts++
  changes.tasks.change(task)
}

export function releaseLease(changes: Changes, task: Task, dueAt: Date): void {
  changes.tasks.change(Object.assign(task, { state: 'READY', leasedTo: null, dueAt }))
}

export function leaseToWorker(
  changes: Changes,
  task: Task,
  worker: Pick<Fire, 'workerName' | 'fingerprint' | 'attempts'>,
): void {
  const { workerName: leasedTo, fingerprint, attempts } = worker
  // The first look at it works out the real deadline.
  const checkAt = later(changes.now, SECOND)
  changes.tasks.change(
    Object.assign(task, { state: 'CLAIMED', leasedTo, fingerprint, attempts, checkAt, placedUntil: null }),
  )
}
