import type { Transaction } from '../../db/db.ts'
import { addConfirmation, type Proposal, requirePossible, startsWork } from '../../domain/job/confirmation.ts'
import { isPulled } from '../../domain/job/target.ts'
import type { Confirmation, ConfirmationAction, Job } from '../../domain/model.ts'
import { found, refuse } from '../../domain/refusal.ts'
import { change } from '../../store/change.ts'
import { findCurrentJobs } from '../../store/job/jobs.ts'
import { findConfirmations, findPrincipals, findRuns, findWorkflows } from '../../store/rows.ts'
import { lockFire } from '../../store/task/work.ts'
import { proposeBackfill, type SpanInput } from '../backfill.ts'
import { type Caller, lockManagedJob, managed } from '../caller.ts'
import { idempotently, type Repeatable } from '../idempotently.ts'
import { parse, verbatim } from '../inputs/parse.ts'
import { requireWorkflowOf } from '../workflow/require-use.ts'

/** `id` is a job's, a fire's or a workflow run's, as the action requires. */
interface RequestInput extends Repeatable, Partial<SpanInput> {
  id: string
  expectedVersion?: number
  reason?: string | null
}

async function propose(
  caller: Caller,
  tx: Transaction,
  action: ConfirmationAction,
  input: RequestInput,
): Promise<Proposal> {
  if (action === 'CANCEL' || action === 'RUN_NOW') {
    return { action, job: await lockManagedJob(caller, tx, input.id), expectedVersion: input.expectedVersion ?? 0 }
  }
  if (action === 'BACKFILL') return proposeBackfill(caller, tx, input.id, input.expectedVersion ?? 0, input)
  const ofRun = action === 'CANCEL_WORKFLOW_RUN' || action === 'RESUME_WORKFLOW_RUN'
  const locked = await lockFire(tx, ofRun ? ((await findRuns(tx, [input.id]))[0]?.fireId ?? '') : input.id)
  const work = managed(caller, ofRun ? 'workflow run' : 'fire', locked, locked?.job)
  return { action, job: work.job, work }
}

async function targetNameOf(tx: Transaction, { target }: Job): Promise<string | undefined> {
  if (isPulled(target)) return (await findPrincipals(tx, [target.agentId]))[0]?.name
  return target.kind === 'WORKFLOW' ? (await findWorkflows(tx, [target.workflowId]))[0]?.name : undefined
}

export function readReason(given?: string | null): string | null {
  const reason = parse(verbatim(1000).trim().nullish(), given, ['reason']) || null
  if (reason?.startsWith('system:')) refuse('INVALID_INPUT', 'reason cannot start with "system:".', ['reason'])
  return reason
}

/** Changes nothing yet: it asks a person. */
export function requestConfirmation(
  caller: Caller,
  action: ConfirmationAction,
  input: RequestInput,
): Promise<Confirmation> {
  const reason = readReason(input.reason)
  return change(caller.db, 'request', async (tx) => {
    let tenantId: string | null = null
    const make = async () => {
      const proposal = await propose(caller, tx, action, input)
      if (startsWork(action)) await requireWorkflowOf(caller, tx, proposal.job)
      requirePossible(proposal)
      tenantId = proposal.job.tenantId
      const request = { requester: caller.principal, reason, targetName: await targetNameOf(tx, proposal.job) }
      const { id } = addConfirmation(tx.changes, proposal, request)
      await tx.flush()
      return [id]
    }
    const ids = await idempotently(caller, tx, action, input, make, () => tenantId)
    const confirmation = found((await findConfirmations(tx, ids))[0], 'job')
    // A key may outlive the grant that it was first used under.
    const [current] = await findCurrentJobs(tx, [confirmation.lineageId])
    return managed(caller, 'job', confirmation, current)
  })
}
