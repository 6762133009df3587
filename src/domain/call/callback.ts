// A webhook whose work outlasts its request. Once its receiver has taken it on, it holds the task as a worker would.
import { noteClaimed } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { markDelivered } from '../fire/fire.ts'
import { finishWork } from '../fire/stop.ts'
import type { OpenWork, Outage, Work } from '../model.ts'
import type { Attempt } from '../task/attempt.ts'
import { silenceSince } from '../task/claim.ts'
import { saveProgress } from '../task/progress.ts'
import { policyOf, progressOf, targetOf } from '../task/task.ts'
import { later, SECOND, spanInWords } from '../time.ts'
import { silenceOf } from './call.ts'

export function callsBack(work: Work): boolean {
  const target = targetOf(work)
  return target.kind === 'WEBHOOK' && target.callback
}

export const roundOf = (work: Work): number => progressOf(work).calls?.round ?? 0

/** The receiver has called the URL, so it is at work, even if no reply says so. */
export const hasCalled = (work: Work): boolean => callsBack(work) && progressOf(work).heartbeatAt !== null

const isRefusal = (attempt: Attempt) => attempt.kind === 'retry' && attempt.refused === true

export function acceptsWork(work: Work, attempt: Attempt): boolean {
  if ('accepted' in attempt) return callsBack(work)
  const isUnanswered = ['timeout', 'unknown', 'retry'].includes(attempt.kind) && !isRefusal(attempt)
  return isUnanswered && hasCalled(work)
}

/**
 * A receiver that refused a try may still call that try's URL, which must not end the next. After a lost reply or a
 * crash the URL stays for good: the receiver may be at work, whatever becomes of the repeats.
 */
export function retireUrl(work: OpenWork, attempt: Attempt): void {
  if (!isRefusal(attempt) || !callsBack(work)) return
  const progress = progressOf(work)
  progress.heartbeatAt = null
  const wereAllRefused = roundOf(work) === work.task.attempts - 1
  if (wereAllRefused) progress.calls = { round: work.task.attempts }
}

export function awaitCallback(changes: Changes, work: OpenWork, at = changes.now): void {
  const progress = progressOf(work)
  progress.calls = { ...progress.calls, accepted: true }
  progress.heartbeatAt = at
  if (!work.step) markDelivered(work.fire, at)
  saveProgress(changes, work)
  noteClaimed(changes, work)
  const checkAt = later(at, policyOf(work).silenceTimeoutSeconds * SECOND)
  changes.tasks.change(Object.assign(work.task, { state: 'CLAIMED', leasedTo: 'receiver', checkAt }))
  changes.hints.add('checks')
}

/** Ends the work if its receiver has been silent for too long, or else sets when that could be so. */
export function judgeCallback(changes: Changes, work: OpenWork, outages: Outage[]): void {
  const { now } = changes
  const limit = policyOf(work).silenceTimeoutSeconds * SECOND
  const left = limit - silenceSince(progressOf(work).heartbeatAt ?? now, now, outages)
  if (left <= 0) finishWork(changes, work, silenceOf('NO_CALLBACK', `no call for ${spanInWords(limit)}`))
  else changes.tasks.change(Object.assign(work.task, { checkAt: later(now, left) }))
}
