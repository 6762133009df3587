import { ABSENT_AFTER_MS, noteClaimed, noteProgress, noteTrouble } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { markDelivered } from '../fire/fire.ts'
import { skipped, unknown } from '../fire/results.ts'
import { finishWork } from '../fire/stop.ts'
import { MISSED_AFTER_MS } from '../job/missed.ts'
import type { Fire, OpenWork, Outage, Policy, Result, Task, Work } from '../model.ts'
import { DAY, later, SECOND, spanInWords } from '../time.ts'
import { markRunning, saveProgress } from './progress.ts'
import { leaseToWorker, policyOf, progressOf, targetOf } from './task.ts'

export interface Worker {
  workerName: string
  startFingerprint: string
}

export function claimForAgent(changes: Changes, work: OpenWork, worker: Worker, claimHash: string): void {
  const { now } = changes
  const holder = { workerName: worker.workerName, fingerprint: worker.startFingerprint }
  noteClaimed(changes, work)
  leaseToWorker(changes, work.task, holder)
  Object.assign(progressOf(work), holder, { claimHash, attempts: 1, startedAt: now, heartbeatAt: now })
  if (!work.step) markDelivered(work.fire, now)
  markRunning(changes, work)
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
export function grewStale({ fire, step, source }: OpenWork, returnedAt: Date | null): boolean {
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
  const { startedAt, heartbeatAt, progressAt } = progressOf(work)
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
  if (left > 0) noteProgress(changes, work)
  else noteTrouble(changes, work.job, work.fire.id)
  return left > 0 ? left : ABSENT_AFTER_MS
}

/** Judges an agent's fire by silence alone: ends it, or else sets the soonest time at which that could change. */
export function judge(changes: Changes, work: OpenWork, evidence: Evidence): void {
  const { now } = changes
  const { outages, agent } = evidence
  const isWaiting = work.task.state === 'OFFERED'
  if (agent.revokedAt && isWaiting) {
    finishWork(changes, work, skipped('TARGET_UNAVAILABLE', 'the agent has been revoked'))
    return
  }
  const { limit, left } = limitsOn(work, evidence)
    .map((limit) => ({ limit, left: limit.ms - silenceSince(limit.since, now, outages) }))
    .reduce((a, b) => (b.left < a.left ? b : a))
  if (left <= 0) finishWork(changes, work, limit.result(spanInWords(limit.ms)))
  else {
    work.task.checkAt = later(now, isWaiting ? Math.min(left, watchForAbsence(changes, work, evidence)) : left)
    changes.tasks.change(work.task)
  }
}
