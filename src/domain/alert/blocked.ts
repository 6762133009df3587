import { describeBlocked } from '../calendar/describe.ts'
import { blockedBetween } from '../job/timeline.ts'
import type { Job } from '../model.ts'
import { DAY } from '../time.ts'

const LOOK_BACK_MS = 35 * DAY

/** Sentences on what has been left out or moved since the last fire, and on what will be before the next. */
export function blockedNotes(job: Job, now: Date): string[] {
  if (!job.except && !job.skips) return []
  const served = +(job.lastScheduledFor ?? 0) - 1
  // Before its calendars last changed, other occurrences may have been blocked.
  const from = Math.max(served, +job.createdAt, job.plan?.at ?? 0, +now - LOOK_BACK_MS)
  const until = +(job.nextFireAt ?? now)
  const all = blockedBetween(job, Math.min(from, +now), Math.max(until, +now))
  const last = all.findLast(({ at, movedTo }) => Math.min(at, movedTo ?? at) <= +now)
  const next = all.find(({ at, movedTo }) => Math.min(at, movedTo ?? at) > +now)
  return [last, next].flatMap((blocked) => (blocked ? describeBlocked(blocked, now) : []))
}
