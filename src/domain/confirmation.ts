import type { Changes } from './changes.ts'
import { obstacleToFire } from './fire-stop.ts'
import { newId } from './ids.ts'
import { requireState, requireVersion } from './job-status.ts'
import type { Confirmation, ConfirmationAction, Job, Principal, Work } from './model.ts'
import { refuse } from './refusal.ts'
import { describeSchedule } from './schedule/index.ts'
import { describeTarget } from './target.ts'
import { DAY, later } from './time.ts'

/** What a confirmation would do, and to what. */
export type Proposal =
  | { action: 'CANCEL' | 'RUN_NOW'; job: Job; expectedVersion: number }
  | { action: 'STOP_FIRE' | 'RETRY_FIRE' | 'CANCEL_WORKFLOW_RUN'; job: Job; work: Work }

/** Asked when the confirmation is requested, and again when it is approved. */
export function requirePossible(proposal: Proposal): void {
  if ('work' in proposal) {
    const obstacle = obstacleToFire(proposal.action === 'RETRY_FIRE' ? 'RETRY' : 'STOP', proposal.work)
    if (obstacle) refuse(obstacle.code, obstacle.message, ['id'])
    return
  }
  requireVersion(proposal.job, proposal.expectedVersion)
  requireState(proposal.action, proposal.job)
}

function summaryOf(proposal: Proposal, targetName?: string): string {
  const { job } = proposal
  const name = `“${job.name}”`
  const target = describeTarget(job.target, targetName)
  const fire = 'work' in proposal ? `the fire of ${name} for ${proposal.work.fire.scheduledFor.toISOString()}` : ''
  const summaries: Record<ConfirmationAction, () => string> = {
    CANCEL: () => `Cancel ${name} (${describeSchedule(job.schedule)}). It will never fire again; its history stays.`,
    RUN_NOW: () => `Run ${name} once, now: ${target}. Its schedule does not change.`,
    STOP_FIRE: () => `Stop ${fire}. What it has already done is not undone.`,
    RETRY_FIRE: () => `Retry ${fire}: ${target}. Any work that the first one did may be done again.`,
    CANCEL_WORKFLOW_RUN: () =>
      `Cancel the workflow run of ${fire}. Finished steps are not undone; later ones never run.`,
  }
  return summaries[proposal.action]()
}

export interface Request {
  requester: Principal
  reason: string | null
  /** The name of the agent or workflow that the job targets. */
  targetName?: string
}

export function addConfirmation(changes: Changes, proposal: Proposal, request: Request): Confirmation {
  const { job, action } = proposal
  const confirmation = changes.confirmations.add({
    id: newId('Confirmation'),
    action,
    status: 'PENDING',
    summary: summaryOf(proposal, request.targetName),
    reason: request.reason,
    cronJobId: job.id,
    lineageId: job.lineageId,
    expectedVersion: job.version,
    subjectFireId: 'work' in proposal ? proposal.work.fire.id : null,
    madeFireId: null,
    requestedById: request.requester.id,
    decidedById: null,
    createdAt: changes.now,
    expiresAt: later(changes.now, DAY),
    decidedAt: null,
  })
  changes.events.push(['confirmation', confirmation.id, job.lineageId])
  changes.record(job, request.requester.id, 'REQUEST', `Requested: ${confirmation.summary}`)
  return confirmation
}

export const statusAt = ({ status, expiresAt }: Confirmation, now: Date): Confirmation['status'] =>
  status === 'PENDING' && expiresAt <= now ? 'EXPIRED' : status

export function decideConfirmation(
  changes: Changes,
  confirmation: Confirmation,
  job: Job,
  decider: Principal,
  status: 'APPROVED' | 'REJECTED',
): void {
  changes.confirmations.change(Object.assign(confirmation, { status, decidedById: decider.id, decidedAt: changes.now }))
  changes.events.push(['confirmation', confirmation.id, job.lineageId])
  const [action, word] = status === 'APPROVED' ? (['APPROVE', 'Approved'] as const) : (['REJECT', 'Rejected'] as const)
  changes.record(job, decider.id, action, `${word}: ${confirmation.summary}`)
}
