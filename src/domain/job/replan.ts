// A job's stored next fire goes stale when one of its calendars is saved. Whoever next holds its lock puts it right.
import { calendarsInWords } from '../calendar/describe.ts'
import type { Changes } from '../changes.ts'
import type { Job } from '../model.ts'
import { isEnabled, isLive } from './status.ts'
import { calendarsOf, usesCalendars } from './timeline.ts'
import { nextFireAfter, settleJob } from './timing.ts'

/** When a job's next fire was last worked out afresh, and from which revision of each of its calendars. */
export interface Plan {
  at: number
  revisions: Record<string, number>
}

export function planOf(job: Job, now: Date): Plan | null {
  if (!usesCalendars(job)) return null
  return { at: +now, revisions: Object.fromEntries(calendarsOf(job).map(({ id, revision }) => [id, revision])) }
}

const savedSincePlan = (job: Job) =>
  isLive(job) ? calendarsOf(job).filter(({ id, revision }) => revision !== job.plan?.revisions[id]) : []

/**
 * The occurrence that the job waits for under its calendars as they now stand. One that a save has freed is owed from
 * that save on, however much later this is asked.
 */
export function plannedNextFire(job: Job, now: Date): Date | null {
  const saved = savedSincePlan(job)
  if (saved.length === 0 || !isEnabled(job)) return job.nextFireAt
  const savedAt = Math.min(...saved.map(({ changedSince, updatedAt }) => +(changedSince ?? updatedAt)))
  const owedFrom = Math.min(Math.max(savedAt, job.plan?.at ?? 0, +(job.lastScheduledFor ?? 0)), +now)
  return nextFireAfter(job, new Date(Math.min(owedFrom, +(job.nextFireAt ?? Infinity) - 1)))
}

/** Brings a locked job up to date with its calendars. Says whether its next fire moved. */
export function replan(changes: Changes, job: Job): boolean {
  if (!job.plan) return false
  const saved = savedSincePlan(job)
  if (saved.length === 0) return false
  const next = plannedNextFire(job, changes.now)
  const hasMoved = +(next ?? 0) !== +(job.nextFireAt ?? 0)
  changes.touch(job)
  job.nextFireAt = next
  job.plan = planOf(job, changes.now)
  const effect = !hasMoved ? '' : next ? `; the next fire is now at ${next.toISOString()}` : '; no occurrence is left'
  for (const { name, updatedById } of saved) {
    changes.record(job, updatedById, 'CALENDAR', `Changed ${calendarsInWords([name])}${effect}`)
  }
  if (!hasMoved) return false
  changes.announce(job, 'RESCHEDULED')
  settleJob(changes, job)
  return true
}
