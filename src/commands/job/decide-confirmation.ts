import type { Transaction } from '../../db/db.ts'
import { startBackfill } from '../../domain/backfill/backfill.ts'
import { isOpen } from '../../domain/fire/results.ts'
import { type References, resumeRun, startManualFire } from '../../domain/fire/start.ts'
import { stopWork } from '../../domain/fire/stop.ts'
import {
  decideConfirmation,
  type Proposal,
  requirePossible,
  startsWork,
  statusAt,
} from '../../domain/job/confirmation.ts'
import { cancelJob } from '../../domain/job/lifecycle.ts'
import type { Confirmation, Work } from '../../domain/model.ts'
import { refuse, refuseAsDrift } from '../../domain/refusal.ts'
import { type Change, change } from '../../store/change.ts'
import { lockConfirmation } from '../../store/job/confirmations.ts'
import { withReferences } from '../../store/job/references.ts'
import { lockFire, openWorkOf } from '../../store/task/work.ts'
import { proposeBackfillAgain } from '../backfill.ts'
import { type Caller, lockManagedJob, owned } from '../caller.ts'
import { requireWorkflowOf } from '../workflow/require-use.ts'

async function proposalOf(caller: Caller, tx: Transaction, confirmation: Confirmation): Promise<Proposal> {
  const { action, cronJobId, expectedVersion, subjectFireId } = confirmation
  if (action === 'CANCEL' || action === 'RUN_NOW') {
    return { action, job: await lockManagedJob(caller, tx, cronJobId), expectedVersion }
  }
  if (action === 'BACKFILL') return proposeBackfillAgain(caller, tx, confirmation)
  const work = (await lockFire(tx, subjectFireId ?? '')) ?? refuse('NOT_FOUND', 'Its fire is no longer kept.', ['id'])
  // A retry goes to the newest job's target, which must be the one that the person was shown.
  if (startsWork(action) && work.job.id !== cronJobId) {
    refuseAsDrift(
      work.job,
      `The job was replaced by ${work.job.id} since this was requested. Request the retry again.`,
      ['id'],
    )
  }
  return { action, job: work.job, work }
}

async function stop(tx: Change, work: Work) {
  for (const open of await openWorkOf(tx, work)) stopWork(tx.changes, open)
}

async function carryOut(tx: Change, proposal: Proposal, confirmation: Confirmation) {
  const { action, job } = proposal
  const subject = 'work' in proposal ? proposal.work : undefined
  if (action === 'CANCEL') cancelJob(tx.changes, job, confirmation.reason)
  else if ('survey' in proposal) startBackfill(tx.changes, job, proposal.survey.request)
  else if (action === 'RUN_NOW' || action === 'RETRY_FIRE') {
    if (subject && isOpen(subject.fire)) await stop(tx, subject)
    const lost = subject?.fire
    const start = (around: References) => startManualFire(tx.changes, job, lost, around)
    const fire = await withReferences(tx, [job], start, lost && [lost])
    confirmation.madeFireId = fire.id
  } else if (subject && action === 'RESUME_WORKFLOW_RUN') {
    confirmation.madeFireId = (await withReferences(tx, [job], (around) => resumeRun(tx.changes, subject, around))).id
  } else if (subject) await stop(tx, subject)
}

/** Deciding the same way again returns the same outcome. */
export function decide(caller: Caller, id: string, status: 'APPROVED' | 'REJECTED'): Promise<Confirmation> {
  return change(caller.db, 'decide', async (tx) => {
    const confirmation = owned(caller, 'confirmation', await lockConfirmation(tx, id))
    const current = statusAt(confirmation, tx.now)
    if (current === status) return confirmation
    if (current !== 'PENDING' && current !== 'OBSOLETE') {
      const how = current === 'EXPIRED' ? 'has expired' : `was ${current.toLowerCase()}`
      refuse('CONFIRMATION_CLOSED', `This confirmation ${how}.`, ['id'])
    }
    if (status === 'REJECTED') {
      const job = await lockManagedJob(caller, tx, confirmation.cronJobId)
      decideConfirmation(tx.changes, confirmation, job, caller.principal, status)
    } else {
      const proposal = await proposalOf(caller, tx, confirmation)
      if (startsWork(proposal.action)) await requireWorkflowOf(caller, tx, proposal.job)
      requirePossible(proposal)
      if (confirmation.obstacle) refuse('CONFIRMATION_CLOSED', confirmation.obstacle, ['id'])
      decideConfirmation(tx.changes, confirmation, proposal.job, caller.principal, status)
      await carryOut(tx, proposal, confirmation)
    }
    return confirmation
  })
}
