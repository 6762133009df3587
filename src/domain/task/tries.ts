// The history of a fire's or a step's tries. Only those that did not end the work are stored.
import type { Changes, EndedTry } from '../changes.ts'
import type { Fire, OpenWork, Result, RunStep, Task, Try, Work } from '../model.ts'
import { resultOf } from './attempt.ts'
import { progressOf } from './task.ts'

/** A thousand tries with their outputs would be more than a request may read. */
const TRIES_KEPT_WHOLE = 25

/** A try as it is read. One that is under way has no end. */
export interface SeenTry {
  number: number
  startedAt: Date
  finishedAt: Date | null
  result: Result | null
}

/** Tells observers that the work's latest try has ended. */
export function endTry(changes: Changes, work: Work, result: Result, finishedAt: Date): EndedTry {
  const { attempts: number, retriedAt, startedAt: firstAt } = progressOf(work)
  const ended = {
    work,
    number,
    startedAt: (number > 1 ? retriedAt : null) ?? firstAt ?? finishedAt,
    finishedAt,
    result,
  }
  changes.ended.tries.push(ended)
  return ended
}

/** Stores the work's latest try, as another is to follow. */
export function keepTry(changes: Changes, work: OpenWork, result: Result, finishedAt: Date): void {
  const { fire, step, task } = work
  const { claimHash } = progressOf(work)
  const { startedAt } = endTry(changes, work, result, finishedAt)
  changes.tries.push({
    fireId: fire.id,
    step: step?.number ?? 0,
    number: task.attempts,
    startedAt,
    finishedAt,
    result: task.attempts <= TRIES_KEPT_WHOLE ? result : { ...result, detail: undefined, output: undefined },
    claimHash,
    tenantId: fire.tenantId,
  })
}

/** Why a try did not succeed, without content. */
export function failureInWords({ summary, exitCode, status, reason }: Result): string {
  if (summary) return summary
  if (exitCode) return `exit code ${exitCode}`
  if (reason === 'OWNER_LOST') return 'the process that ran it stopped'
  return reason === 'CANCELLED' ? 'it was stopped' : `its worker reported ${status}`
}

/** The result of work that was to be tried again after `error`, and will not be. */
export const givenUp = ({ agentId }: Task, error: string): Result =>
  agentId ? { status: 'FAILED', source: 'AGENT', summary: error } : resultOf({ kind: 'retry', error })

const HANDED_OFF: Result = { status: 'SUCCESS', source: 'SYSTEM' }

/** All tries, oldest first: the stored ones and then the last, unless the work waits for another or ended as it waited. */
export function triesOf(progress: Fire | RunStep, stored: Try[]): SeenTry[] {
  const { attempts, result, finishedAt } = progress
  const earlier = stored.filter(({ number }) => number <= attempts)
  const startedAt = (attempts > 1 ? progress.retriedAt : null) ?? progress.startedAt
  if (!startedAt || attempts === (earlier.at(-1)?.number ?? 0)) return earlier
  const isHandOff = 'status' in progress && progress.status === 'HANDED_OFF'
  const end = isHandOff ? { finishedAt: progress.deliveredAt, result: HANDED_OFF } : { finishedAt, result }
  return [...earlier, { number: attempts, startedAt, ...end }]
}
