import type { Changes } from '../changes.ts'
import { timelineOfJob } from '../job/timeline.ts'
import type { Job, Work } from '../model.ts'
import { MINUTE } from '../time.ts'
import { reportDisplacing, reportStuck } from './overrun.ts'

/** An open fire needs attention once it has failed this many tries, or kept this many occurrences from running. */
export const TROUBLE_AFTER = 3
/** A worker is absent when its agent has neither claimed nor sent a heartbeat for this long. */
export const ABSENT_AFTER_MS = MINUTE

/** The oldest work that a job has under way, beside how long the job's work takes when it goes well. */
export interface Blocker {
  fireId: string
  since: Date
  /** Of the recent successes; 0 if there is none. */
  longestSuccessMs: number
}

export function noteTrouble(changes: Changes, job: Job, fireId: string): void {
  changes.touch(job)
  job.troubledFireId ??= fireId
}

export function clearTrouble(changes: Changes, { job, fire }: Work): void {
  if (job.troubledFireId !== fire.id) return
  changes.touch(job)
  job.troubledFireId = null
}

/** The fire has moved on, which ends its trouble unless it is also keeping the job from running. */
export function noteProgress(changes: Changes, work: Work): void {
  if (work.job.blockedOccurrences < TROUBLE_AFTER) clearTrouble(changes, work)
}

/** Whether serving the job now could show its work to be stuck, so that the blocker is worth measuring. */
export function mayBeStuck(job: Job, now: Date): boolean {
  if (job.troubledFireId || !job.nextFireAt || job.policy.overlap === 'ALLOW') return false
  return job.blockedOccurrences + timelineOfJob(job).count(+job.nextFireAt - 1, +now) >= TROUBLE_AFTER
}

/** Counts occurrences that could not run for the work under way. That work is never stopped for it. */
export function countBlocked(changes: Changes, job: Job, occurrences: number, blocker?: Blocker): void {
  job.blockedOccurrences += occurrences
  if (!blocker || job.blockedOccurrences < TROUBLE_AFTER) return
  if (job.troubledFireId || +changes.now - +blocker.since < 2 * blocker.longestSuccessMs) return
  noteTrouble(changes, job, blocker.fireId)
  reportStuck(changes, job, blocker.fireId)
}

/** Counts a fire that had to make way for this one before its work was done. A job where all do so never succeeds. */
export function countDisplaced(changes: Changes, { job, fire, task }: Work): void {
  job.blockedOccurrences++
  if (task && job.blockedOccurrences >= TROUBLE_AFTER) noteTrouble(changes, job, fire.id)
  if (job.blockedOccurrences === TROUBLE_AFTER) reportDisplacing(changes, job, fire.id)
}

/** A worker has taken the fire. What its wait has cost says nothing of its work, unless that is stopped each time. */
export function noteClaimed(changes: Changes, work: Work): void {
  const { job } = work
  if (job.blockedOccurrences > 0 && job.policy.overlap !== 'REPLACE') {
    changes.touch(job)
    job.blockedOccurrences = 0
  }
  noteProgress(changes, work)
}
