// What becomes of a new occurrence, and of the earlier fires, while its job still has work open.
import { ABSENT_AFTER_MS, type Blocker } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { finishFire } from '../fire/fire.ts'
import { missedUnclaimed } from '../fire/results.ts'
import { stopWork } from '../fire/stop.ts'
import type { Job, OpenWork, Work } from '../model.ts'
import { unheardSince } from '../task/claim.ts'
import type { Refusals } from '../task/delivery.ts'
import { MAX_CATCH_UP } from './missed.ts'
import { isBusy } from './status.ts'
import { isPulled } from './target.ts'

/** What serving a job must know of its earlier fires. */
export interface Past {
  /** What waits for a retry, a worker or a living node, the oldest held fire, and under REPLACE all open work. */
  open: OpenWork[]
  /** The latest sign of the worker that its fires wait for. */
  seenAt?: Date | null
  blocker?: Blocker
  refusals?: Refusals
  /** Due occurrences that have a fire already, which only a clock that has jumped back brings round again. */
  fired?: Set<number>
}

/** Still open, and made by the schedule. */
const isScheduled = ({ fire, task }: Work) => task !== null && !fire.manual

export const isUnclaimed = (work: OpenWork) =>
  isScheduled(work) && work.task.kind === 'FIRE' && work.task.state === 'OFFERED'

/** Open only because a node died, which is no reason to skip an occurrence. */
function isStranded(work: OpenWork): boolean {
  if (!isScheduled(work)) return false
  const { state, attempts, agentId } = work.task
  return state === 'READY' || state === 'SENDING' || (state === 'WAITING' && attempts > 0 && !agentId)
}

const isCatchingUp = (job: Job) => job.catchUpThrough !== null && job.heldFires < MAX_CATCH_UP

/**
 * The earlier fires that count as missed, since no worker has come for them. A busy worker still gets all that the
 * overlap policy would let it have.
 */
function unclaimedFires({ policy, target }: Job, { open, seenAt }: Past, now: Date): OpenWork[] {
  const { overlap, missed } = policy
  const oldest = open.find(({ task }) => task?.kind === 'FIRE' && task.state === 'OFFERED')?.task
  if (!oldest || overlap === 'REPLACE' || (overlap === 'ALLOW' && missed === 'FIRE_ALL')) return []
  const isAbsent =
    isPulled(target) && oldest.agentId === target.agentId && +now - +unheardSince(oldest, seenAt) > ABSENT_AFTER_MS
  if (overlap !== 'SKIP' && !isAbsent) return []
  return open.filter((work) => isUnclaimed(work) || (isScheduled(work) && work.task.state === 'HELD'))
}

/** Ends the earlier fires that a new one takes the place of. Says whether it must instead catch up behind them. */
export function makeWay(changes: Changes, job: Job, past: Past): boolean {
  const unclaimed = unclaimedFires(job, past, changes.now)
  if (job.policy.missed === 'FIRE_ALL' && unclaimed.length > 0) return job.heldFires < MAX_CATCH_UP
  if (isCatchingUp(job)) return false
  for (const old of unclaimed) finishFire(changes, old, missedUnclaimed())
  if (job.policy.overlap !== 'REPLACE') return false
  for (const old of past.open.filter(isScheduled)) stopWork(changes, old, { replaced: true })
  return false
}

export function overlapVerdict(job: Job, catchUp: boolean, { open }: Past): 'START' | 'HOLD' | 'SKIP' {
  if (!isBusy(job)) return 'START'
  if (catchUp || isCatchingUp(job)) return 'HOLD'
  const { overlap } = job.policy
  if (overlap === 'ALLOW') return 'START'
  const onlyByHand = job.openFires + job.openRuns + job.openLateRuns === 0
  if (onlyByHand || overlap === 'REPLACE') return 'HOLD'
  return (overlap === 'QUEUE' || open.some(isStranded)) && job.heldFires === 0 ? 'HOLD' : 'SKIP'
}
