import type { Job, JobState, JobVersion } from '../model.ts'
import { refuse, refuseAsDrift, type UserError } from '../refusal.ts'
import { DAY, MINUTE } from '../time.ts'

export type JobStatus = Exclude<JobState, 'DRAFT'> | 'FIRING'

export const jobActions = ['UPDATE', 'PAUSE', 'RESUME', 'RUN_NOW', 'CANCEL', 'DUPLICATE'] as const

export type JobAction = (typeof jobActions)[number]

export const OVERDUE_AFTER_MS = MINUTE

export const isLive = (job: JobVersion): boolean => job.endedAt === null

export const isEnabled = (job: JobVersion): boolean => job.state === 'ACTIVE'

export const isFiring = (job: Job): boolean => isEnabled(job) && job.openFires > 0

/** The open work that a new fire would overlap. Under ALLOW only a catch-up waits, and only for scheduled work. */
const overlapping = (job: Job): number =>
  job.openFires + job.openRuns + (job.policy.overlap === 'ALLOW' ? 0 : job.openManualFires + job.openLateRuns)

export const isBusy = (job: Job): boolean => overlapping(job) > 0

/** Whether any of that work is more than held. */
export const hasWorkUnderWay = (job: Job): boolean => overlapping(job) > job.heldFires

/** Nobody can dismiss a job that ended with a loss, so it stops asking for attention by itself. */
export const ENDED_JOB_SHOWN_MS = DAY

export function isFailing({ state, failing, troubledFireId, endedAt, firstLossAt }: Job, now: Date): boolean {
  if (state === 'CANCELLED') return false
  const isRecent = !endedAt || +now - Math.max(+endedAt, +(firstLossAt ?? 0)) < ENDED_JOB_SHOWN_MS
  return troubledFireId !== null || (failing && isRecent)
}

export function statusOf(job: Job): JobStatus {
  if (isFiring(job)) return 'FIRING'
  return job.state === 'DRAFT' ? 'ACTIVE' : job.state
}

export const isOverdue = (job: Job, now: Date): boolean =>
  isEnabled(job) && job.nextFireAt !== null && job.dueAt !== null && +now - +job.dueAt > OVERDUE_AFTER_MS

export const STILL_FIRING = {
  code: 'JOB_FIRING',
  message: 'This job is firing now. Wait for that fire to end, or stop it.',
} as const

export const RUNS_ELSEWHERE = {
  code: 'INVALID_INPUT',
  message: 'This job is a monitor, so cronfire cannot run it. Start the work where it runs.',
} as const

/** Why the job's state rules the action out, if it does. */
export function obstacleTo(action: JobAction | 'BACKFILL', job: Job): Pick<UserError, 'code' | 'message'> | null {
  if (action === 'DUPLICATE') return null
  if (!isLive(job)) {
    const message = job.replacedById
      ? `This job was replaced; the current one is ${job.currentJobId}.`
      : `This job is ${job.state}, which is final. Duplicate it to start again.`
    return { code: 'JOB_TERMINAL', message }
  }
  if (job.target.kind === 'PING' && (action === 'RUN_NOW' || action === 'BACKFILL')) return RUNS_ELSEWHERE
  const wouldOverlap = isFiring(job) || (job.policy.overlap !== 'ALLOW' && isBusy(job))
  return action === 'RUN_NOW' && wouldOverlap ? STILL_FIRING : null
}

export function requireState(action: JobAction | 'BACKFILL', job: Job): void {
  const obstacle = obstacleTo(action, job)
  if (obstacle) refuse(obstacle.code, obstacle.message, ['id'])
}

export function requireVersion(job: Job, expectedVersion: number): void {
  if (job.version === expectedVersion) return
  const replaced = job.replacedById ? ` It was replaced by ${job.currentJobId}.` : ''
  refuseAsDrift(
    job,
    `The job has changed: its version is ${job.version}, not ${expectedVersion}.${replaced} Read it again first.`,
    ['expectedVersion'],
  )
}
