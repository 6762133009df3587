// One turn of a backfill: it counts the fires that have ended, and makes the next ones.
import { isHalfSpent } from '../access/quota.ts'
import { explain } from '../alert/explanations.ts'
import type { Changes } from '../changes.ts'
import { addBackfillFire } from '../fire/fire.ts'
import { type References, startFire } from '../fire/start.ts'
import { changedFields } from '../job/definition.ts'
import { isBusy } from '../job/status.ts'
import type { Backfill, Job, JobVersion, Tenant, Work } from '../model.ts'
import { later, MINUTE, SECOND } from '../time.ts'
import { announceBackfill, countIfEnded, finishIfDone, isExhausted, madeBy, stopBackfill } from './backfill.ts'
import { pastOf } from './request.ts'

/** Few, because the job's own occurrences need the same lock. */
const OCCURRENCES_PER_TURN = 50
/** So near the time when its job is due, a backfill leaves the lock to the scheduler. */
const CLEARANCE_MS = 50
/** The end of a fire brings the next turn forward. */
export const LONGEST_WAIT_MS = MINUTE

/** The occurrences that a turn may get to. */
export function nextOccurrences(backfill: Backfill, job: Job): number[] {
  const timeline = pastOf(job)
  const times: number[] = []
  while (backfill.status === 'RUNNING' && times.length < OCCURRENCES_PER_TURN) {
    const next = timeline.next(times.at(-1) ?? +backfill.cursor - 1, +backfill.until - 1)
    if (next === null) break
    times.push(next)
  }
  return times
}

/** Stops a backfill that would no longer do what was approved. */
function stopIfOutdated(backfill: Backfill, job: Job, approved: JobVersion): void {
  if (backfill.status !== 'RUNNING' || isExhausted(backfill)) return
  const changed = job.id === approved.id ? [] : changedFields(approved, job)
  if (job.state === 'CANCELLED') stopBackfill(backfill, 'The job was cancelled.')
  else if (changed.some((field) => /^(schedule|except|target)\b/.test(field))) {
    stopBackfill(backfill, "The job's schedule or target was changed. Ask again for the rest.")
  }
}

export interface Turn {
  backfill: Backfill
  job: Job
  /** Its fires that have yet to be counted. */
  open: Work[]
  times: number[]
  /** What the fires for those times have come to, where one has succeeded or is at work. */
  known: Map<number, 'SUCCEEDED' | 'AT_WORK'>
}

/** What keeps the next occurrence from starting, though the backfill has room for it. */
function obstacleTo(time: number, { job, known }: Turn, tenant: Tenant | undefined, now: Date): string | null {
  if (known.get(time) === 'AT_WORK') return 'It waits for another fire of its next occurrence to end.'
  if (job.catchUpThrough || (job.policy.overlap !== 'ALLOW' && isBusy(job))) {
    return "It waits for the job's other work to end."
  }
  return tenant && isHalfSpent(tenant, now)
    ? "It leaves half of the tenant's maxFiresPerHour to scheduled fires."
    : null
}

const mustRun = ({ backfill, known }: Turn, time: number) => backfill.rerun || known.get(time) !== 'SUCCEEDED'

/** The occurrences that can take the backfill's places in this turn. */
export const nextToRun = (turn: Turn) =>
  turn.times
    .filter((time) => mustRun(turn, time))
    .slice(0, turn.backfill.concurrency)
    .map((time) => ({ lineageId: turn.job.lineageId, scheduledFor: new Date(time) }))

/** Returns how long it is until there is more to do. */
function makeFires(changes: Changes, turn: Turn, references: References): number {
  const { backfill, job, times } = turn
  const tenant = references.tenants.get(job.tenantId)
  // One of the tenant's places stays free for scheduled fires.
  const places = Math.min(backfill.concurrency, Math.max(1, (tenant?.maxRunning ?? Infinity) - 1))
  backfill.note = null
  for (const time of times) {
    if (mustRun(turn, time)) {
      if (backfill.openFireIds.length >= places) return LONGEST_WAIT_MS
      backfill.note = obstacleTo(time, turn, tenant, changes.now)
      if (backfill.note) return SECOND
      const work = addBackfillFire(changes, job, backfill.id, new Date(time))
      backfill.openFireIds.push(work.fire.id)
      startFire(changes, work, references)
      countIfEnded(changes, backfill, work)
      // What bars one fire would bar them all.
      if (work.fire.result?.status === 'SKIPPED') {
        stopBackfill(backfill, `Its last fire ${explain(work.fire.result).happened}.`)
        return LONGEST_WAIT_MS
      }
    }
    backfill.cursor = new Date(time + 1)
  }
  if (times.length === OCCURRENCES_PER_TURN) return 0
  backfill.cursor = backfill.until
  return LONGEST_WAIT_MS
}

const progressOf = (backfill: Backfill) =>
  [backfill.status, backfill.note, backfill.total, madeBy(backfill), backfill.openFireIds.length].join()

export function takeTurn(changes: Changes, turn: Turn, approved: JobVersion, references: References): void {
  const { backfill, job, open } = turn
  const before = progressOf(backfill)
  stopIfOutdated(backfill, job, approved)
  for (const work of open) countIfEnded(changes, backfill, work)
  let wait = LONGEST_WAIT_MS
  if (backfill.status === 'RUNNING') {
    const untilDue = +(job.dueAt ?? Infinity) - +changes.now
    wait = Math.abs(untilDue) < CLEARANCE_MS ? CLEARANCE_MS : makeFires(changes, turn, references)
    // A scheduler that is behind gets a gap after each turn. Waiting for it to catch up could starve the backfill.
    if (untilDue < 0) wait = Math.max(wait, CLEARANCE_MS)
  }
  backfill.dueAt = later(changes.now, wait)
  finishIfDone(changes, backfill, job)
  changes.backfills.change(backfill)
  if (progressOf(backfill) !== before || backfill.finishedAt) announceBackfill(changes, backfill)
}
