import type { Changes } from '../changes.ts'
import type { Job } from '../model.ts'
import { refuse, refuseAsDrift } from '../refusal.ts'
import { isEnabled } from './status.ts'
import { nextFireAfter, settleJob } from './timing.ts'

const MAX_SKIPS = 100

export const comingSkips = ({ skips }: Job, now: Date): number[] => skips?.filter((time) => time > +now) ?? []

function setSkips(changes: Changes, job: Job, skips: number[], after: Date): void {
  changes.touch(job)
  job.skips = skips.length > 0 ? skips : null
  if (isEnabled(job)) job.nextFireAt = nextFireAfter(job, after)
  changes.announce(job, 'RESCHEDULED')
  settleJob(changes, job)
}

/** With the `expected` occurrence, a repeat of the request skips no second one. */
export function skipNext(changes: Changes, job: Job, principalId: string, expected?: Date | null): Date {
  if (expected && job.skips?.includes(+expected)) return expected
  const next = job.nextFireAt
  if (!next) refuse('NO_FUTURE_OCCURRENCE', 'The job waits for no occurrence, so there is none to skip.', ['id'])
  if (expected && +expected !== +next) {
    refuseAsDrift(job, `The next occurrence is ${next.toISOString()}, not ${expected.toISOString()}.`, ['occurrence'])
  }
  if (!nextFireAfter(job, next)) {
    refuse('NO_FUTURE_OCCURRENCE', "That is the job's last occurrence. Pause or cancel the job instead.", ['id'])
  }
  if (comingSkips(job, changes.now).length >= MAX_SKIPS) {
    refuse('INVALID_INPUT', `${MAX_SKIPS} occurrences are skipped already. Pause the job until a time instead.`, ['id'])
  }
  // Past ones are kept so that the diagnosis can name them.
  setSkips(changes, job, [...(job.skips ?? []), +next].sort((a, b) => a - b).slice(-MAX_SKIPS), next)
  changes.record(job, principalId, 'SKIP', `Skipped the occurrence at ${next.toISOString()}`)
  return next
}

export function undoSkips(changes: Changes, job: Job, principalId: string): void {
  if (comingSkips(job, changes.now).length === 0) return
  const past = job.skips?.filter((time) => time <= +changes.now) ?? []
  setSkips(changes, job, past, new Date(Math.min(+changes.now, +(job.nextFireAt ?? Infinity) - 1)))
  changes.record(job, principalId, 'SKIP', 'Restored the skipped occurrences')
}
