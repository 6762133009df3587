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

export const acceptsWork = (work: Work, attempt: Attempt): boolean =>
  attempt.kind === 'success' && attempt.accepted === true && callsBack(work)

/**
 * A receiver that refused a try may still call that try's URL, which must not end the next. After a lost reply or a
 * crash the URL stays: the receiver may be at work, and drop the repeat for its `webhook-id`.
 */
export function retireUrl(work: Work, attempt: Attempt): void {
  if (attempt.kind === 'retry' && attempt.refused && callsBack(work))
    progressOf(work).calls = { round: roundOf(work) + 1 }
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
