import { ABSENT_AFTER_MS, type Blocker, countBlocked, noteTrouble } from '../alert/attention.ts'
import type { Changes } from '../changes.ts'
import { addScheduledFire, finishFire } from '../fire/fire.ts'
import { missedUnclaimed, skipped } from '../fire/results.ts'
import { holdFire, type References, startFire } from '../fire/start.ts'
import { stopWork } from '../fire/stop.ts'
import type { Job, OpenWork, Work } from '../model.ts'
import { unheardSince } from '../task/claim.ts'
import { abandonRetry } from '../task/delivery.ts'
import { MAX_CATCH_UP, type Owed, owedFires } from './missed.ts'
import { hasWorkUnderWay, isBusy, isEnabled } from './status.ts'
import { isPulled } from './target.ts'
import { hasHeldFireToStart, hasRunsLeft, jitterMs, nextFireAfter, settleJob } from './timing.ts'

/** What serving a job must know of its earlier fires. */
export interface Past {
  /** What waits for a retry, a worker or a living node, the oldest held fire, and under REPLACE all open work. */
  open: OpenWork[]
  /** The latest sign of the worker that its fires wait for. */
  seenAt?: Date | null
  blocker?: Blocker
  /** Due occurrences that have a fire already, which only a clock that has jumped back brings round again. */
  fired?: Set<number>
}

const isScheduled = ({ fire, entry }: Work) => entry !== null && !fire.manual
const isUnclaimed = ({ entry }: Work) => Boolean(entry?.agentId && !entry.workerName)

/** Open only because a node died, which is no reason to skip an occurrence. */
const isStranded = (work: OpenWork) => isScheduled(work) && !work.entry.held && !work.entry.agentId

/**
 * The earlier fires that count as missed, since no worker has come for them. A busy worker still gets all that the
 * overlap policy would let it have.
 */
function unclaimedFires({ policy, target }: Job, { open, seenAt }: Past, now: Date): OpenWork[] {
  const { overlap, missed } = policy
  const oldest = open.find((work) => isScheduled(work) && isUnclaimed(work))
  if (!oldest || overlap === 'REPLACE' || (overlap === 'ALLOW' && missed === 'FIRE_ALL')) return []
  const isAbsent =
    isPulled(target) &&
    oldest.entry.agentId === target.agentId &&
    +now - +unheardSince(oldest.entry, seenAt) > ABSENT_AFTER_MS
  if (overlap !== 'SKIP' && !isAbsent) return []
  return open.filter((work) => isScheduled(work) && (isUnclaimed(work) || work.entry.held))
}

function overlapVerdict(job: Job, catchUp: boolean, { open }: Past): 'START' | 'HOLD' | 'SKIP' {
  if (!isBusy(job)) return 'START'
  if (catchUp || (job.catchUpThrough && job.heldFires < MAX_CATCH_UP)) return 'HOLD'
  const { overlap } = job.policy
  if (overlap === 'ALLOW') return 'START'
  const onlyByHand = job.openFires + job.openRuns + job.openLateRuns === 0
  if (onlyByHand || overlap === 'REPLACE') return 'HOLD'
  return (overlap === 'QUEUE' || open.some(isStranded)) && job.heldFires === 0 ? 'HOLD' : 'SKIP'
}

/** Ends the earlier fires that a new one takes the place of. */
function makeWay(changes: Changes, job: Job, past: Past, unclaimed: OpenWork[]): void {
  if (job.catchUpThrough && job.heldFires < MAX_CATCH_UP) return
  if (job.policy.overlap === 'REPLACE') {
    for (const old of past.open.filter(isScheduled)) stopWork(changes, old, { replaced: true })
  } else for (const old of unclaimed) finishFire(changes, old, missedUnclaimed())
}

function serveOccurrence(changes: Changes, job: Job, owed: Owed, past: Past, references: References): Work {
  const unclaimed = unclaimedFires(job, past, changes.now)
  const keepsAll = job.policy.missed === 'FIRE_ALL' && unclaimed.length > 0
  const catchUp = owed.catchUp || (keepsAll && job.heldFires < MAX_CATCH_UP)
  const waiting = past.open.find((work) => isScheduled(work) && isUnclaimed(work))
  const wait = waiting && { ...waiting.entry, isTroubled: past.open.some(({ fire }) => fire.id === job.troubledFireId) }
  const hadHeldFire = job.heldFires > 0
  if (!owed.skip && !catchUp && !keepsAll) makeWay(changes, job, past, unclaimed)

  const verdict = owed.skip ? 'SKIP' : overlapVerdict(job, catchUp, past)
  const isBlocked = !owed.skip && !owed.catchUp && (verdict === 'SKIP' || (verdict === 'HOLD' && hadHeldFire))
  if (isBlocked && hasWorkUnderWay(job)) countBlocked(changes, job, 1 + owed.others, past.blocker)
  const work = addScheduledFire(changes, job, new Date(owed.at), owed.others)
  if (!hasRunsLeft(job)) job.nextFireAt = null
  if (catchUp) job.catchUpThrough = work.fire.scheduledFor
  if (verdict === 'SKIP') finishFire(changes, work, skipped(owed.skip ?? 'OVERLAP'))
  else if (verdict === 'HOLD') holdFire(changes, work)
  else startFire(changes, work, references)

  // The wait for the agent goes on, with its place in the queue, or one that never comes would never be found offline.
  if (wait && !waiting.entry && work.entry?.agentId === wait.agentId) {
    Object.assign(work.entry, { createdAt: wait.createdAt, checkAt: changes.now })
    if (wait.isTroubled) noteTrouble(changes, job, work.fire.id)
  }
  return work
}

/** Does all that a due job asks for, and returns the fires that it made or set going. */
export function serveJob(changes: Changes, job: Job, past: Past, references: References): Work[] {
  changes.touch(job)
  changes.serving = job
  const now = +changes.now - jitterMs(job)
  for (const work of past.open) abandonRetry(changes, work)

  const served: Work[] = []
  const held = hasHeldFireToStart(job) && past.open.find(({ entry }) => entry?.held)
  if (held) {
    startFire(changes, held, references)
    served.push(held)
  }

  if (job.nextFireAt && +job.nextFireAt <= now) {
    const due = owedFires(job, +job.nextFireAt, now)
    const last = due.at(-1)?.at
    if (last && last > +(job.lastScheduledFor ?? 0)) job.lastScheduledFor = new Date(last)
    job.nextFireAt = nextFireAfter(job, new Date(now))
    // What has only just been set going is neither stranded nor unclaimed.
    const earlier = held && job.policy.overlap !== 'REPLACE' ? { ...past, open: [] } : past
    for (const owed of due) {
      if (!isEnabled(job) || !hasRunsLeft(job)) break
      if (!past.fired?.has(owed.at)) served.push(serveOccurrence(changes, job, owed, earlier, references))
    }
  }
  changes.serving = null
  settleJob(changes, job)
  return served
}
