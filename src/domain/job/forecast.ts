import type { Job } from '../model.ts'
import { endingAt, firstOf } from '../schedule/index.ts'
import { HOUR } from '../time.ts'
import { isEnabled, isLive } from './status.ts'
import { timelineOfJob } from './timeline.ts'
import { runsLeft } from './timing.ts'

/** The occurrences in each of the next 24 hours. A paused job has those from the end of its pause on. */
export function forecast(job: Job, now: Date): number[] {
  const timeline = endingAt(timelineOfJob(job), job.expiresAt)
  const from = isEnabled(job) ? +now : isLive(job) && job.resumeAt ? +job.resumeAt - 1 : Infinity
  const counts = Array.from({ length: 24 }, (_, hour) => {
    const [after, until] = [Math.max(from, +now + hour * HOUR), +now + (hour + 1) * HOUR]
    return after < until ? timeline.count(after, until) : 0
  })
  return firstOf(counts, runsLeft(job))
}
