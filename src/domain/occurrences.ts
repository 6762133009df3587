import type { Changes } from './changes.ts'
import { abandonRetry } from './delivery.ts'
import { addScheduledFire, finishFire } from './fire.ts'
import { holdFire, type Surroundings, startFire } from './fire-start.ts'
import { stopWork } from './fire-stop.ts'
import { isEnabled } from './job-status.ts'
import { hasHeldFireToStart, hasRunsLeft, jitterMs, nextFireAfter, settleJob } from './job-timing.ts'
import type { Job, OpenWork, ResultReason, Work } from './model.ts'
import { skipped } from './results.ts'
import { occurrencesBetween } from './schedule/index.ts'
import { MINUTE } from './time.ts'

const MISSED_AFTER_MS = MINUTE
const MAX_CATCH_UP = 1000

/** One fire to make, which also stands for `others` older occurrences. */
interface Owed {
  at: number
  others: number
  skip?: ResultReason
  catchUp?: boolean
}

/** Applies the missed policy to the occurrences from `first` to `now`. */
function owedFires({ schedule, policy, expiresAt }: Job, first: number, now: number): Owed[] {
  const newestOf = (after: number, until: number, skip?: ResultReason): Owed[] => {
    const { count, newest } = occurrencesBetween(schedule, after, until, 1)
    return newest.map((at) => ({ at, others: count - 1, skip }))
  }
  if (expiresAt && now >= +expiresAt) return newestOf(first - 1, +expiresAt - 1, 'SCHEDULE_EXHAUSTED')
  const tooOld = now - MISSED_AFTER_MS - 1
  if (policy.missed === 'SKIP' && first <= tooOld) {
    return [...newestOf(first - 1, tooOld, 'MISSED'), ...newestOf(tooOld, now)]
  }
  if (policy.missed !== 'FIRE_ALL') return newestOf(first - 1, now)
  const { count, newest } = occurrencesBetween(schedule, first - 1, now, MAX_CATCH_UP)
  const catchUp = count > 1 || first <= tooOld
  return newest.map((at, index) => ({ at, others: index === 0 ? count - newest.length : 0, catchUp }))
}

export const isBusy = (job: Job): boolean => job.openFires + job.openRuns > 0

type Verdict = 'START' | 'HOLD' | 'SKIP' | 'REPLACE'

/** `stranded` work is open only because a node died, which is no reason to skip an occurrence. */
function overlapVerdict(job: Job, catchUp: boolean, stranded: boolean): Verdict {
  if (!isBusy(job)) return 'START'
  if (catchUp || (job.catchUpThrough && job.heldFires < MAX_CATCH_UP)) return 'HOLD'
  const { overlap } = job.policy
  if (overlap === 'QUEUE' || (overlap === 'SKIP' && stranded)) return job.heldFires === 0 ? 'HOLD' : 'SKIP'
  return overlap === 'ALLOW' ? 'START' : overlap
}

function replaceOpenWork(changes: Changes, work: Work, open: OpenWork[], surroundings: Surroundings): void {
  const replaced = open.filter(({ fire, entry }) => entry && !fire.manual)
  const unclaimed = replaced.find(({ entry }) => entry.agentId && !entry.workerName)?.entry
  for (const old of replaced) stopWork(changes, old, { replaced: true })
  startFire(changes, work, surroundings)
  // The wait for the agent goes on, or one that never comes would never be found offline.
  if (unclaimed && work.entry?.agentId === unclaimed.agentId) {
    Object.assign(work.entry, { createdAt: unclaimed.createdAt, checkAt: changes.now })
  }
}

/**
 * Does all that a due job asks for, and returns the fires that it made or set going.
 * `open` is the job's open work that this may need: what waits for a retry or a living node, its oldest held fire, and under
 * REPLACE all of it.
 */
export function serveJob(changes: Changes, job: Job, open: OpenWork[], surroundings: Surroundings): Work[] {
  changes.touch(job)
  changes.serving = job
  const now = +changes.now - jitterMs(job)
  const isDue = job.nextFireAt !== null && +job.nextFireAt <= now
  for (const work of isDue ? open : []) if (!work.fire.manual) abandonRetry(changes, work)

  const stranded = open.some(({ fire, entry }) => entry && !entry.held && !fire.manual)

  const served: Work[] = []
  const held = hasHeldFireToStart(job) && open.find(({ entry }) => entry?.held)
  if (held) {
    startFire(changes, held, surroundings)
    served.push(held)
  }

  if (isDue && job.nextFireAt) {
    const owed = owedFires(job, +job.nextFireAt, now)
    job.lastScheduledFor = new Date(owed.at(-1)?.at ?? job.nextFireAt)
    job.nextFireAt = nextFireAfter(job, new Date(now))
    for (const { at, others, skip, catchUp = false } of owed) {
      if (!isEnabled(job) || !hasRunsLeft(job)) break
      const verdict = skip ? 'SKIP' : overlapVerdict(job, catchUp, stranded)
      const work = addScheduledFire(changes, job, new Date(at), others)
      if (!hasRunsLeft(job)) job.nextFireAt = null
      if (catchUp) job.catchUpThrough = work.fire.scheduledFor
      if (verdict === 'SKIP') finishFire(changes, work, skipped(skip ?? 'OVERLAP'))
      else if (verdict === 'HOLD') holdFire(changes, work)
      else if (verdict === 'REPLACE') replaceOpenWork(changes, work, open, surroundings)
      else startFire(changes, work, surroundings)
      served.push(work)
    }
  }
  changes.serving = null
  settleJob(changes, job)
  return served
}
