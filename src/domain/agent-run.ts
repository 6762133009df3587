import type { Changes } from './changes.ts'
import { markDelivered, moveFire } from './fire.ts'
import type { Fire, JobVersion, OpenWork, Outage, Policy, Result } from './model.ts'
import { skipped, unknown } from './results.ts'
import { DAY, later, SECOND, spanInWords } from './time.ts'

export interface Worker {
  workerName: string
  startFingerprint: string
}

export function claimForAgent(changes: Changes, { fire, entry }: OpenWork, worker: Worker, claimHash: string): void {
  const { workerName, startFingerprint: fingerprint } = worker
  // The first look at it works out the real deadline.
  Object.assign(entry, { workerName, fingerprint, attempts: 1, checkAt: later(changes.now, SECOND) })
  changes.outbox.change(entry)
  Object.assign(fire, { workerName, claimHash, heartbeatAt: changes.now })
  markDelivered(fire, changes.now)
  moveFire(changes, fire, 'RUNNING')
}

/** Often enough to survive two lost heartbeats, and for a stop to arrive soon. */
export const heartbeatSeconds = (policy: Policy): number => Math.min(policy.silenceTimeoutSeconds / 3, 10)

/** How long ago `since` was, not counting time in which no server was up to hear the agent. */
export function silenceSince(since: Date, now: Date, outages: Outage[]): number {
  const excused = outages.reduce((sum, [from, to]) => sum + Math.max(0, Math.min(to, +now) - Math.max(from, +since)), 0)
  return +now - +since - excused
}

/** A run that has never reported progress may simply not be the reporting kind, so only the stall bound ends it. */
export function isInactive({ progressAt }: Fire, policy: Policy, now: Date, outages: Outage[]): boolean {
  const limit = policy.inactivityTimeoutSeconds * SECOND
  return limit > 0 && progressAt !== null && silenceSince(progressAt, now, outages) > limit
}

function stallBoundMs({ policy, target }: JobVersion, stallFloorSeconds: number): number {
  if (policy.inactivityTimeoutSeconds === 0) return Infinity
  const ownTimeout = target.kind === 'COMMAND' ? (target.timeoutSeconds ?? 0) : 0
  return Math.max(3 * policy.inactivityTimeoutSeconds, ownTimeout, stallFloorSeconds) * SECOND
}

export interface Evidence {
  now: Date
  outages: Outage[]
  stallFloorSeconds: number
  agent: { seenAt: Date | null; revokedAt: Date | null }
}

interface Limit {
  since: Date
  ms: number
  result(span: string): Result
}

function limitsOn({ source, fire, entry }: OpenWork, { agent, stallFloorSeconds }: Evidence): Limit[] {
  const { claimTimeoutSeconds, silenceTimeoutSeconds } = source.policy
  const { startedAt } = fire
  if (startedAt) {
    return [
      {
        since: fire.heartbeatAt ?? startedAt,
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
        since: fire.progressAt ?? startedAt,
        ms: stallBoundMs(source, stallFloorSeconds),
        result: (span) => unknown('WEDGED', `no progress for ${span}`),
      },
    ]
  }
  return [
    {
      since: agent.seenAt && agent.seenAt > entry.createdAt ? agent.seenAt : entry.createdAt,
      ms: claimTimeoutSeconds * SECOND,
      result: (span) => skipped('TARGET_OFFLINE', `no call from the agent for ${span}`),
    },
    { since: entry.createdAt, ms: DAY, result: (span) => skipped('TARGET_OFFLINE', `waited for ${span}`) },
  ]
}

/** Judges an agent's fire by silence alone: the result that ends it, or else the soonest time that one could. */
export function judge(work: OpenWork, evidence: Evidence): Result | Date {
  const { now, outages, agent } = evidence
  if (agent.revokedAt && !work.fire.startedAt) {
    return work.source.ownerId === work.entry.agentId
      ? skipped('PERMISSION')
      : skipped('TARGET_UNAVAILABLE', 'the agent has been revoked')
  }
  const nearest = limitsOn(work, evidence)
    .map((limit) => ({ limit, left: limit.ms - silenceSince(limit.since, now, outages) }))
    .reduce((a, b) => (b.left < a.left ? b : a))
  return nearest.left <= 0 ? nearest.limit.result(spanInWords(nearest.limit.ms)) : later(now, nearest.left)
}
