import type { Changes } from '../changes.ts'
import type { Job } from '../model.ts'
import { END_OF_TIME, newestBetween } from '../schedule/index.ts'
import { HOUR } from '../time.ts'
import { replan } from './replan.ts'
import { timelineOfJob } from './timeline.ts'
import { nextFireAfter, settleJob } from './timing.ts'

/** No revision of a zone's rules moves an occurrence further than this. */
const LARGEST_REVISION_MS = 3 * HOUR

/** The occurrence that `time`, computed by earlier zone rules, has become. */
function revised(job: Job, time: number): number | undefined {
  const timeline = timelineOfJob(job)
  const [before = -Infinity] = newestBetween(timeline, time - LARGEST_REVISION_MS, time, 1).newest
  const after = timeline.next(time, END_OF_TIME) ?? Infinity
  const nearest = time - before <= after - time ? before : after
  return Math.abs(nearest - time) <= LARGEST_REVISION_MS ? nearest : undefined
}

function moveNextFire(changes: Changes, job: Job, nextFireAt: Date | null): void {
  if (+(nextFireAt ?? 0) === +(job.nextFireAt ?? 0)) return
  job.nextFireAt = nextFireAt
  settleJob(changes, job)
}

/** Under new zone rules, the occurrence that the job waited for is still owed, and the last one is not owed again. */
export function applyZoneRules(changes: Changes, job: Job): void {
  replan(changes, job)
  if (!job.nextFireAt) return
  const last = job.lastScheduledFor && +job.lastScheduledFor
  const served = last ? Math.max(last, revised(job, last) ?? 0) : +job.createdAt
  const owedFrom = Math.min(+changes.now, (revised(job, +job.nextFireAt) ?? +job.nextFireAt) - 1)
  moveNextFire(changes, job, nextFireAfter(job, new Date(Math.max(served, owedFrom))))
}

/** After the clock has jumped back, the job waits for its next occurrence from now, not from where the clock stood. */
export function applyClockRegression(changes: Changes, job: Job): void {
  const next = job.nextFireAt && nextFireAfter(job, changes.now)
  if (next && job.nextFireAt && next < job.nextFireAt) moveNextFire(changes, job, next)
  else if (job.heldFires > 0) settleJob(changes, job)
}
