import type { Job, JobState, JobVersion } from './model.ts'
import { refuse, type UserError } from './refusal.ts'
import { DAY, MINUTE } from './time.ts'

export type JobStatus = Exclude<JobState, 'DRAFT'> | 'FIRING'

export const jobActions = ['UPDATE', 'PAUSE', 'RESUME', 'RUN_NOW', 'CANCEL', 'DUPLICATE'] as const

export type JobAction = (typeof jobActions)[number]

export const OVERDUE_AFTER_MS = MINUTE

export const isLive = (job: JobVersion): boolean => job.endedAt === null

export const isEnabled = (job: JobVersion): boolean => job.state === 'ACTIVE'

export const isFiring = (job: Job): boolean => isEnabled(job) && job.openFires > 0

/** Nobody can dismiss a failed once job, so it stops asking for attention by itself. */
export const FAILED_JOB_SHOWN_MS = DAY

export const isFailing = (job: Job, now: Date): boolean =>
  job.failing && (!job.endedAt || (job.state === 'FAILED' && +now - +job.endedAt < FAILED_JOB_SHOWN_MS))

export function statusOf(job: Job): JobStatus {
  if (isFiring(job)) return 'FIRING'
  return job.state === 'DRAFT' ? 'ACTIVE' : job.state
}

export const isOverdue = (job: Job, now: Date): boolean =>
  isEnabled(job) && job.nextFireAt !== null && job.dueAt !== null && +now - +job.dueAt > OVERDUE_AFTER_MS

/** Why the job's state rules the action out, if it does. */
export function obstacleTo(action: JobAction, job: Job): Pick<UserError, 'code' | 'message'> | null {
  if (action === 'DUPLICATE') return null
  if (!isLive(job)) {
    const message = job.replacedById
      ? `This job was replaced; the current one is ${job.currentJobId}.`
      : `This job is ${job.state}, which is final. Duplicate it to start again.`
    return { code: 'JOB_TERMINAL', message }
  }
  if (action === 'RUN_NOW' && isFiring(job)) {
    return { code: 'JOB_FIRING', message: 'This job is firing now. Wait for that fire to end, or stop it.' }
  }
  return null
}

export function requireState(action: JobAction, job: Job): void {
  const obstacle = obstacleTo(action, job)
  if (obstacle) refuse(obstacle.code, obstacle.message, ['id'])
}

export function requireVersion(job: Job, expectedVersion: number): void {
  if (job.version === expectedVersion) return
  const replaced = job.replacedById ? ` It was replaced by ${job.currentJobId}.` : ''
  refuse(
    'DRIFT',
    `The job has changed: its version is ${job.version}, not ${expectedVersion}.${replaced} Read it again first.`,
    ['expectedVersion'],
  )
}
