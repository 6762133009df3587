import type { Changes } from '../changes.ts'
import { addScheduledFire } from '../fire/fire.ts'
import { type References, startFire } from '../fire/start.ts'
import { owedFrom } from '../job/missed.ts'
import { timelineOfJob } from '../job/timeline.ts'
import { nextFireAfter, settleJob } from '../job/timing.ts'
import type { Job, Work } from '../model.ts'
import { newestBetween } from '../schedule/index.ts'

/**
 * Makes a monitor's fire for its newest occurrence up to `until`, which stands for any before it. The policies for
 * overlap and downtime do not apply: the work runs whatever we decide. `fired` are the occurrences that have a fire.
 */
export function expectPing(
  changes: Changes,
  job: Job,
  until: number,
  references: References,
  fired?: Set<number>,
): Work | undefined {
  if (!job.nextFireAt || +job.nextFireAt > until) return undefined
  const last = Math.min(until, +(job.expiresAt ?? Infinity) - 1)
  const after = Math.min(owedFrom(job, +job.nextFireAt, until) - 1, last)
  const [timeline, served] = [timelineOfJob(job), +(job.lastScheduledFor ?? 0)]
  const { count, newest } = newestBetween(timeline, after, last, 1)
  const [at] = newest
  // What comes round again after the clock has jumped back has been accounted for already.
  const unserved = (until: number) => (until > served ? timeline.count(served, until) - 1 : 0)
  changes.touch(job)
  const others = at && after < served ? unserved(at) : count - 1
  const work = at && !fired?.has(at) ? addScheduledFire(changes, job, new Date(at), others) : undefined
  if (at && at > served) job.lastScheduledFor = new Date(at)
  job.nextFireAt = nextFireAfter(job, new Date(until))
  if (work) startFire(changes, work, references)
  settleJob(changes, job)
  return work
}
