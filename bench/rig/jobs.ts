import { range } from './numbers.ts'

export interface Cron {
  expression: string
  timezone: string
}

/** A schedule whose next occurrence, at `dueAt`, is one POST to `origin` and `path`. */
export interface Job extends Cron {
  name: string
  dueAt: number
  origin: string
  path: string
}

export function dailyAt(dueAt: number): Cron {
  const date = new Date(dueAt)
  return { expression: `${date.getUTCSeconds()} ${date.getUTCMinutes()} ${date.getUTCHours()} * * *`, timezone: 'UTC' }
}

export const dailyJob = (index: number, dueAt: number, origin: string): Job => ({
  name: `job-${index}`,
  dueAt,
  origin,
  path: `/hooks/${index}`,
  ...dailyAt(dueAt),
})

/** Jobs that come due on a whole hour, long after any run has ended. */
export function restingJobs(count: number, origin: string) {
  const dueAt = new Date().setUTCMinutes(12 * 60, 0, 0)
  return range(count).map((index) => dailyJob(index, dueAt, origin))
}
