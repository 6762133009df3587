// The tries of a task that a node sends, whatever its kind.
import { noteTrouble, TROUBLE_AFTER } from '../alert/attention.ts'
import { acceptsWork, awaitCallback, hasCalled, retireUrl } from '../call/callback.ts'
import type { Changes } from '../changes.ts'
import { skipped, unknown } from '../fire/results.ts'
import { finishWork, isUnstarted, stopWork } from '../fire/stop.ts'
import { isEnabled } from '../job/status.ts'
import { runsInProcess } from '../job/target.ts'
import type { OpenWork, PushWork, Result, TaskKind, TaskWork } from '../model.ts'
import { type Attempt, resultOf } from './attempt.ts'
import { markRunning, saveProgress } from './progress.ts'
import { isOvertaken, retryTime } from './retry.ts'
import { hasJob, leaseToNode, progressOf, releaseLease, waitForRetry } from './task.ts'
import { givenUp, keepTry } from './tries.ts'

export interface Tried {
  attempt: Attempt
  startedAt: Date
  endedAt: Date
}

/** What a task is done for, and how that hears of the task's tries. */
interface Parent<W extends TaskWork> {
  began?(changes: Changes, work: W): void
  /** The try was never sent after all. */
  unsent?(changes: Changes, work: W): void
  tried(changes: Changes, work: W, tried: Tried): void
  /** The try has ended so, and another will follow. */
  retried?(changes: Changes, work: W, result: Result, at: Date): void
  finish(changes: Changes, work: W, result: Result, at: Date): void
}

const fireOrStep: Parent<OpenWork> = {
  began(changes, work) {
    const progress = progressOf(work)
    progress.attempts = work.task.attempts
    progress[progress.attempts === 1 ? 'startedAt' : 'retriedAt'] = changes.now
    if (runsInProcess(work.task)) progress.heartbeatAt = changes.now
    markRunning(changes, work)
  },
  unsent(changes, work) {
    const progress = progressOf(work)
    progress.attempts = work.task.attempts
    if (progress.attempts === 0) progress.startedAt = null
    saveProgress(changes, work)
    if (!isEnabled(work.job) && isUnstarted(work)) stopWork(changes, work)
  },
  tried(changes, work, { attempt, startedAt }) {
    const progress = progressOf(work)
    // A lease may wait a moment for its turn; lateness counts to the real send.
    progress[work.task.attempts === 1 ? 'startedAt' : 'retriedAt'] = startedAt
    if (attempt.kind !== 'success') progress.lastError = attempt.error
    if (attempt.kind === 'retry' && work.task.attempts >= TROUBLE_AFTER) noteTrouble(changes, work.job, work.fire.id)
    saveProgress(changes, work)
  },
  retried: keepTry,
  finish: finishWork,
}

const channel: Parent<PushWork> = {
  tried(changes, { task }, { attempt, endedAt }) {
    const lastError = attempt.kind === 'success' ? null : attempt.error
    changes.channels.change({ id: task.push.channelId, lastPushAt: endedAt, lastError })
  },
  finish(changes, { task }) {
    changes.tasks.remove(task)
    changes.hints.add('notifications')
  },
}

const parents: Record<TaskKind, Parent<TaskWork>> = { FIRE: fireOrStep, STEP: fireOrStep, PUSH: channel }

export function beginAttempt(changes: Changes, work: TaskWork, nodeId: string): void {
  leaseToNode(changes, work.task, nodeId)
  parents[work.task.kind].began?.(changes, work)
}

function retryOrFinish(changes: Changes, work: TaskWork, result: Result, at: Date, retryAt: Date | null | false): void {
  const parent = parents[work.task.kind]
  if (retryAt) {
    parent.retried?.(changes, work, result, at)
    waitForRetry(changes, work.task, retryAt)
  } else parent.finish(changes, work, result, at)
}

export function endAttempt(changes: Changes, work: TaskWork, tried: Tried): void {
  const { attempt, endedAt } = tried
  parents[work.task.kind].tried(changes, work, tried)
  const retryAt = attempt.kind === 'retry' && retryTime(work, endedAt, attempt.retryAfterMs)
  if (retryAt && hasJob(work)) retireUrl(work, attempt)
  if (hasJob(work) && acceptsWork(work, attempt)) awaitCallback(changes, work, endedAt)
  else retryOrFinish(changes, work, resultOf(attempt), endedAt, retryAt)
}

/** Undoes a lease whose try was never sent. If the job was paused or cancelled meanwhile, it never will be. */
export function returnUnsent(changes: Changes, work: TaskWork): void {
  const { task } = work
  task.attempts--
  releaseLease(changes, task, task.dueAt ?? changes.now)
  parents[task.kind].unsent?.(changes, work)
}

/** Takes a task from a node that is gone, which may or may not have sent it. */
export function recoverDelivery(changes: Changes, work: TaskWork, safeToRepeat: boolean): void {
  const mayRepeat = safeToRepeat && work.task.attempts < work.task.maxAttempts
  if (hasJob(work) && hasCalled(work)) awaitCallback(changes, work)
  else retryOrFinish(changes, work, unknown('OWNER_LOST'), changes.now, mayRepeat && changes.now)
}

/** The lanes and hosts that are being slowed, each with its receiver's last refusal. */
export type Refusals = ReadonlyMap<string, string>

/** Gives up on a task that waits for another try, or for its receiver to take requests, if its job's next occurrence is due. */
export function abandonRetry(changes: Changes, work: TaskWork, refusals?: Refusals): boolean {
  if (!hasJob(work)) return false
  const refusal = refusals?.get(work.task.lane) ?? refusals?.get(work.task.host)
  const error = progressOf(work).lastError ?? (refusal && `Not sent, as the receiver was refusing requests: ${refusal}`)
  if (!error || !isOvertaken(work, changes.now)) return false
  finishWork(changes, work, givenUp(work.task, error))
  return true
}

/** Ends a fire that still waits, for a worker or a try, though the agent that made its job has been revoked. */
export function endIfRevoked(changes: Changes, work: TaskWork, revoked: ReadonlySet<string>): boolean {
  if (!hasJob(work) || work.step || work.task.leasedTo || !revoked.has(work.source.ownerId)) return false
  finishWork(changes, work, { ...skipped('PERMISSION'), ...(work.task.attempts > 0 && { status: 'FAILED' }) })
  return true
}
