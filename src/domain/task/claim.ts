import { ABSENT_AFTER_MS, noteClaimed, noteProgress, noteTrouble, TROUBLE_AFTER } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { markDelivered } from '../fire/fire.ts'
import { skipped, unknown } from '../fire/results.ts'
import { finishWork, isUnstarted, stopWork } from '../fire/stop.ts'
import { MISSED_AFTER_MS } from '../job/missed.ts'
import { isEnabled } from '../job/status.ts'
import type { Fire, OpenWork, Outage, Policy, Result, Task, Work } from '../model.ts'
import { DAY, later, SECOND, spanInWords } from '../time.ts'
import { markRunning, saveProgress } from './progress.ts'
import { retryTime } from './retry.ts'
import { leaseToWorker, offer, policyOf, progressOf, targetOf, waitForRetry } from './task.ts'
import { failureInWords, givenUp, keepTry } from './tries.ts'

export interface Worker {
  workerName: string
  startFingerprint: string
}

export function claimForAgent(changes: Changes, work: OpenWork, worker: Worker, claimHash: string): void {
  const { now } = changes
  const attempts = work.task.attempts + 1
  const holder = { workerName: worker.workerName, fingerprint: worker.startFingerprint, attempts }
  if (attempts <= TROUBLE_AFTER) noteClaimed(changes, work)
  // Under a rate, the next in line waits until a place that was kept is taken.
  if (work.task.placedUntil) changes.hints.add('places')
  leaseToWorker(changes, work.task, holder)
  const progress = Object.assign(progressOf(work), holder, { claimHash, heartbeatAt: now })
  progress[attempts === 1 ? 'startedAt' : 'retriedAt'] = now
  if (!work.step) markDelivered(work.fire, now)
  markRunning(changes, work)
}

const unheld = { claimHash: null, fingerprint: null, heartbeatAt: null, progressAt: null, progressNote: null }

/** What a worker may say of a failure. */
export interface RetryWish {
  retryAfterSeconds?: number | null
  final?: boolean | null
}

/** Takes a worker's result. Only a failure is tried again: after any other end, the work may have been done. */
export function endClaim(changes: Changes, work: OpenWork, result: Result, wish: RetryWish): void {
  const [{ task }, progress] = [work, progressOf(work)]
  const askedMs = wish.retryAfterSeconds == null ? undefined : wish.retryAfterSeconds * SECOND
  const retryAt = result.status === 'FAILED' && !wish.final && retryTime(work, changes.now, askedMs)
  if (result.status === 'FAILED' && task.maxAttempts > 1) progress.lastError = failureInWords(result)
  if (!retryAt) {
    finishWork(changes, work, result)
    return
  }
  keepTry(changes, work, result, changes.now)
  Object.assign(progress, unheld)
  saveProgress(changes, work)
  if (task.attempts >= TROUBLE_AFTER) noteTrouble(changes, work.job, work.fire.id)
  waitForRetry(changes, task, retryAt)
}

/** Undoes a claim whose work was never begun. If the job was paused or cancelled meanwhile, it never will be. */
export function handBack(changes: Changes, work: OpenWork): void {
  const { task, fire } = work
  const progress = Object.assign(progressOf(work), unheld, { workerName: null, attempts: --task.attempts })
  if (task.attempts === 0) progress.startedAt = null
  if (task.attempts === 0 && !work.step) Object.assign(fire, { deliveryStatus: 'PENDING', deliveredAt: null })
  saveProgress(changes, work)
  offer(changes, work, task)
  if (task.line || task.tenantId) changes.hints.add('places')
  if (!isEnabled(work.job) && isUnstarted(work)) stopWork(changes, work)
}

export function noteHeartbeat(changes: Changes, work: Work, progressed: boolean, note?: string | null): void {
  const progress = progressOf(work)
  progress.heartbeatAt = changes.now
  if (progressed) progress.progressAt = changes.now
  progress.progressNote = note ?? progress.progressNote
  saveProgress(changes, work)
}

/** Often enough to survive two lost heartbeats, and for a stop to arrive soon. */
export const heartbeatSeconds = (policy: Policy): number => Math.min(policy.silenceTimeoutSeconds / 3, 10)

/** How long ago `since` was, not counting time in which no server was up to hear the agent. */
export function silenceSince(since: Date, now: Date, outages: Outage[]): number {
  const excused = outages.reduce((sum, [from, to]) => sum + Math.max(0, Math.min(to, +now) - Math.max(from, +since)), 0)
  return +now - +since - excused
}

/** A run that has never reported progress may simply not be the reporting kind, so only the stall bound ends it. */
export function isInactive(
  { progressAt }: Pick<Fire, 'progressAt'>,
  policy: Policy,
  now: Date,
  outages: Outage[],
): boolean {
  const limit = policy.inactivityTimeoutSeconds * SECOND
  return limit > 0 && progressAt !== null && silenceSince(progressAt, now, outages) > limit
}

function stallBoundMs(work: Work, stallFloorSeconds: number): number {
  const [policy, target] = [policyOf(work), targetOf(work)]
  if (policy.inactivityTimeoutSeconds === 0) return Infinity
  const ownTimeout = target.kind === 'COMMAND' ? (target.timeoutSeconds ?? 0) : 0
  return Math.max(3 * policy.inactivityTimeoutSeconds, ownTimeout, stallFloorSeconds) * SECOND
}

/** Since when a waiting fire has seen no sign of a worker. */
export const unheardSince = ({ createdAt }: Task, seenAt: Date | null | undefined): Date =>
  seenAt && seenAt > createdAt ? seenAt : createdAt

/** Under `missed: SKIP`, a worker that comes back does not run what grew old in its absence. */
export function grewStale({ fire, step, source, task }: OpenWork, returnedAt: Date | null): boolean {
  // One that has been tried, or has stood in line, is late for other reasons.
  if (task.attempts > 0 || task.placedUntil) return false
  if (fire.manual || step || source.policy.missed !== 'SKIP' || !returnedAt) return false
  return +returnedAt - +fire.dueAt > MISSED_AFTER_MS
}

export interface Evidence {
  outages: Outage[]
  stallFloorSeconds: number
  agent: { seenAt: Date | null; revokedAt: Date | null }
}

interface Limit {
  since: Date
  ms: number
  result(span: string): Result
}

function limitsOn(work: OpenWork, { agent, stallFloorSeconds }: Evidence): Limit[] {
  const { task } = work
  const { claimTimeoutSeconds, silenceTimeoutSeconds } = policyOf(work)
  const { heartbeatAt, progressAt } = progressOf(work)
  const startedAt = task.state !== 'OFFERED' && (progressOf(work).retriedAt ?? progressOf(work).startedAt)
  if (startedAt) {
    return [
      {
        since: heartbeatAt ?? startedAt,
        ms: silenceTimeoutSeconds * SECOND,
        result: (span) => ({
          status: 'TIMEOUT',
          source: 'SYSTEM',
          reason: 'TIMEOUT',
          silent: true,
          summary: `no heartbeat for ${span}`,
        }),
      },
      {
        since: progressAt ?? startedAt,
        ms: stallBoundMs(work, stallFloorSeconds),
        result: (span) => unknown('WEDGED', `no progress for ${span}`),
      },
    ]
  }
  return [
    {
      since: unheardSince(task, agent.seenAt),
      ms: claimTimeoutSeconds * SECOND,
      result: (span) => skipped('TARGET_OFFLINE', `no claim or heartbeat from the agent for ${span}`),
    },
    { since: task.createdAt, ms: DAY, result: (span) => skipped('TARGET_OFFLINE', `waited for ${span}`) },
  ]
}

/** Says whether a waiting fire's worker is absent, and returns how soon to look again. */
function watchForAbsence(changes: Changes, work: OpenWork, { agent, outages }: Evidence): number {
  const left = ABSENT_AFTER_MS - silenceSince(unheardSince(work.task, agent.seenAt), changes.now, outages)
  if (left <= 0) noteTrouble(changes, work.job, work.fire.id)
  else if (work.task.attempts < TROUBLE_AFTER) noteProgress(changes, work)
  return left > 0 ? left : ABSENT_AFTER_MS
}

/** Judges an agent's fire by silence alone: ends it, or else sets the soonest time at which that could change. */
export function judge(changes: Changes, work: OpenWork, evidence: Evidence): void {
  const { now } = changes
  const { outages, agent } = evidence
  const isWaiting = work.task.state === 'OFFERED'
  const { lastError } = progressOf(work)
  // Work that has been tried was not skipped: its last failure stands.
  const end = (result: Result) =>
    finishWork(
      changes,
      work,
      isWaiting && lastError ? givenUp(work.task, `${lastError}, and ${result.summary}`) : result,
    )
  if (agent.revokedAt && isWaiting) {
    end(skipped('TARGET_UNAVAILABLE', 'the agent has been revoked'))
    return
  }
  const { limit, left } = limitsOn(work, evidence)
    .map((limit) => ({ limit, left: limit.ms - silenceSince(limit.since, now, outages) }))
    .reduce((a, b) => (b.left < a.left ? b : a))
  if (left <= 0) end(limit.result(spanInWords(limit.ms)))
  else {
    work.task.checkAt = later(now, isWaiting ? Math.min(left, watchForAbsence(changes, work, evidence)) : left)
    changes.tasks.change(work.task)
  }
}
