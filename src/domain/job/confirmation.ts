import { describeBackfill, type Survey } from '../backfill/request.ts'
import { describeTiming } from '../calendar/describe.ts'
import type { Changes } from '../changes.ts'
import { isAtWork } from '../fire/results.ts'
import { obstacleToFire } from '../fire/stop.ts'
import { newId } from '../ids.ts'
import type { Confirmation, ConfirmationAction, Job, Principal, Work } from '../model.ts'
import { refuse } from '../refusal.ts'
import { DAY, later } from '../time.ts'
import { isLive, requireState, requireVersion } from './status.ts'
import { describeTarget } from './target.ts'

/** What a confirmation would do, and to what. */
export type Proposal =
  | { action: 'CANCEL' | 'RUN_NOW'; job: Job; expectedVersion: number }
  | { action: 'BACKFILL'; job: Job; expectedVersion: number; survey: Survey }
  | { action: 'STOP_FIRE' | 'RETRY_FIRE' | 'CANCEL_WORKFLOW_RUN' | 'RESUME_WORKFLOW_RUN'; job: Job; work: Work }

export const startsWork = (action: ConfirmationAction): boolean =>
  action !== 'CANCEL' && action !== 'STOP_FIRE' && action !== 'CANCEL_WORKFLOW_RUN'

const FIRE_ACTIONS = {
  STOP_FIRE: 'STOP',
  CANCEL_WORKFLOW_RUN: 'STOP',
  RETRY_FIRE: 'RETRY',
  RESUME_WORKFLOW_RUN: 'RESUME',
} as const

/** Asked when the confirmation is requested, and again when it is approved. */
export function requirePossible(proposal: Proposal): void {
  if ('work' in proposal) {
    const obstacle = obstacleToFire(FIRE_ACTIONS[proposal.action], proposal.work)
    if (obstacle) refuse(obstacle.code, obstacle.message, ['id'])
    return
  }
  requireVersion(proposal.job, proposal.expectedVersion)
  requireState(proposal.action, proposal.job)
}

/** Why a request can never be approved, if it cannot. `job` is the newest of its lineage. */
function lastingObstacle(confirmation: Confirmation, job: Job, subject?: Work): string | null {
  const { action, cronJobId, expectedVersion } = confirmation
  if (action === 'STOP_FIRE' || action === 'CANCEL_WORKFLOW_RUN') {
    return (subject && obstacleToFire('STOP', subject)?.message) ?? null
  }
  if (job.id !== cronJobId) return 'The job has been edited since this was requested.'
  if (action === 'RETRY_FIRE' || action === 'RESUME_WORKFLOW_RUN') {
    const obstacle = subject && !isAtWork(subject) && obstacleToFire(FIRE_ACTIONS[action], subject)
    return obstacle && obstacle.code !== 'JOB_FIRING' ? obstacle.message : null
  }
  if (!isLive(job)) return `The job has ended since this was requested: it is ${job.state}.`
  if (job.version === expectedVersion) return null
  return 'The job has been paused or resumed, or its grants have changed, since this was requested.'
}

/** Closes the job's pending requests that can never be approved. `subjects` are the fires that they concern. */
export function closeObsolete(changes: Changes, job: Job, pending: Confirmation[], subjects: Work[]): void {
  for (const confirmation of pending) {
    const subject = subjects.find(({ fire }) => fire.id === confirmation.subjectFireId)
    const obstacle = lastingObstacle(confirmation, job, subject)
    if (!obstacle) continue
    changes.confirmations.change(Object.assign(confirmation, { obstacle }))
    changes.emit(job, ['confirmation', confirmation.id, job.lineageId])
  }
  if (pending.some(({ obstacle }) => !obstacle)) return
  changes.touch(job)
  job.hasRequests = false
}

function summaryOf(proposal: Proposal, targetName?: string): string {
  const { job } = proposal
  const name = `“${job.name}”`
  const target = describeTarget(job.target, targetName)
  const fire = 'work' in proposal ? `the fire of ${name} for ${proposal.work.fire.scheduledFor.toISOString()}` : ''
  const inPlace =
    'work' in proposal && isAtWork(proposal.work) ? ' now, in place of its tries with the earlier settings' : ''
  const summaries: Record<ConfirmationAction, () => string> = {
    CANCEL: () => `Cancel ${name}: ${describeTiming(job)}. It will never fire again; its history stays.`,
    RUN_NOW: () => `Run ${name} once, now: ${target}. Its schedule does not change.`,
    BACKFILL: () => ('survey' in proposal ? describeBackfill(job, proposal.survey, target) : ''),
    STOP_FIRE: () => `Stop ${fire}. What it has already done is not undone.`,
    RETRY_FIRE: () => `Retry ${fire}${inPlace}: ${target}. Any work that the first one did may be done again.`,
    CANCEL_WORKFLOW_RUN: () =>
      `Cancel the workflow run of ${fire}. Finished steps are not undone; later ones never run.`,
    RESUME_WORKFLOW_RUN: () =>
      `Go on with the workflow run of ${fire}: ${target}. The steps that did not succeed run again, and so do those after them.`,
  }
  return summaries[proposal.action]()
}

const withReason = ({ summary, reason }: Confirmation) => (reason ? `${summary} Reason: ${reason}` : summary)

export interface Request {
  requester: Principal
  reason: string | null
  /** The name of the agent or workflow that the job targets. */
  targetName?: string
}

export function addConfirmation(changes: Changes, proposal: Proposal, request: Request): Confirmation {
  const { job, action } = proposal
  changes.touch(job)
  job.hasRequests = true
  const confirmation = changes.confirmations.add({
    id: newId('Confirmation'),
    action,
    status: 'PENDING',
    summary: summaryOf(proposal, request.targetName),
    reason: request.reason,
    obstacle: null,
    cronJobId: job.id,
    lineageId: job.lineageId,
    tenantId: job.tenantId,
    expectedVersion: job.version,
    subjectFireId: 'work' in proposal ? proposal.work.fire.id : null,
    madeFireId: null,
    backfill: 'survey' in proposal ? proposal.survey.request : null,
    requestedById: request.requester.id,
    decidedById: null,
    createdAt: changes.now,
    expiresAt: later(changes.now, DAY),
    decidedAt: null,
  })
  changes.emit(job, ['confirmation', confirmation.id, job.lineageId])
  changes.record(job, request.requester.id, 'REQUEST', `Requested: ${withReason(confirmation)}`)
  return confirmation
}

export type ConfirmationStatus = Confirmation['status'] | 'OBSOLETE'

export function statusAt({ status, expiresAt, obstacle }: Confirmation, now: Date): ConfirmationStatus {
  if (status !== 'PENDING') return status
  if (obstacle) return 'OBSOLETE'
  return expiresAt <= now ? 'EXPIRED' : status
}

export function decideConfirmation(
  changes: Changes,
  confirmation: Confirmation,
  job: Job,
  decider: Principal,
  status: 'APPROVED' | 'REJECTED',
): void {
  changes.confirmations.change(Object.assign(confirmation, { status, decidedById: decider.id, decidedAt: changes.now }))
  changes.emit(job, ['confirmation', confirmation.id, job.lineageId])
  const [action, word] = status === 'APPROVED' ? (['APPROVE', 'Approved'] as const) : (['REJECT', 'Rejected'] as const)
  changes.record(job, decider.id, action, `${word}: ${withReason(confirmation)}`)
}
