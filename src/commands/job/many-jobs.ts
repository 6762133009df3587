// Pausing, resuming and cancelling many jobs in one transaction. A job that cannot follow is passed over.
import { addConfirmation, decideConfirmation, statusAt } from '../../domain/job/confirmation.ts'
import { cancelJob, setEnabled } from '../../domain/job/lifecycle.ts'
import { replan } from '../../domain/job/replan.ts'
import { isEnabled, isLive } from '../../domain/job/status.ts'
import { nextFireAfter } from '../../domain/job/timing.ts'
import type { Confirmation, Job } from '../../domain/model.ts'
import { checkEach, refuse } from '../../domain/refusal.ts'
import { mayUse } from '../../domain/workflow/access.ts'
import { type Change, change } from '../../store/change.ts'
import { findOutlines, lockJobs } from '../../store/job/jobs.ts'
import { findConfirmations, findWorkflows } from '../../store/rows.ts'
import { byId, distinct } from '../../store/tables.ts'
import { type Caller, owned } from '../caller.ts'
import { idempotently, type Repeatable } from '../idempotently.ts'
import { readReason } from './request-confirmation.ts'

export const MOST_AT_ONCE = 100

export interface PassedOver {
  job: Job
  reason: string
}

const ENDED = 'It has ended.'

type OfLineage = Pick<Job, 'id' | 'lineageId' | 'tenantId'>

/** Locks the lineages of the rows that the ids name, and gives the newest job of each. An unknown id refuses all. */
async function lockNamed(caller: Caller, tx: Change, ids: string[], noun: string, find: () => Promise<OfLineage[]>) {
  if (ids.length > MOST_AT_ONCE) {
    refuse('INVALID_INPUT', `ids has more than ${MOST_AT_ONCE} items; send them in several calls.`, ['ids'])
  }
  const rows = byId(await find())
  const lineageOf = (id: string) => owned(caller, noun, rows.get(id), []).lineageId
  return lockJobs(tx, await checkEach(ids, (index) => ['ids', String(index)], lineageOf))
}

const lockNamedJobs = (caller: Caller, tx: Change, ids: string[]) =>
  lockNamed(caller, tx, ids, 'job', () => findOutlines(tx, ids))

export function setJobsEnabled(caller: Caller, { ids, enabled }: { ids: string[]; enabled: boolean }) {
  const { principal } = caller
  return change(caller.db, 'change jobs', async (tx) => {
    const jobs = await lockNamedJobs(caller, tx, ids)
    const workflowIdOf = ({ target }: Job) => (target.kind === 'WORKFLOW' ? target.workflowId : '')
    const workflows = byId(await findWorkflows(tx, distinct(jobs.map(workflowIdOf))))

    function obstacleTo(job: Job): string | null {
      if (!isLive(job)) return ENDED
      if (job.state === 'DRAFT') return 'It is a draft, which is enabled by itself.'
      if (!enabled || isEnabled(job)) return null
      if (!mayUse(principal, workflows.get(workflowIdOf(job)))) return 'Only an admin may start its workflow.'
      return nextFireAfter(job, tx.now) ? null : 'It has no occurrence left.'
    }

    return jobs.flatMap((job): PassedOver[] => {
      replan(tx.changes, job)
      const reason = obstacleTo(job)
      if (reason) return [{ job, reason }]
      setEnabled(tx.changes, job, principal.id, enabled)
      return []
    })
  })
}

/** Files a request for each job, as `cancelCronJob` does. The ids name the versions that the caller has seen. */
export function requestCancellations(caller: Caller, input: Repeatable & { ids: string[]; reason?: string | null }) {
  const request = { requester: caller.principal, reason: readReason(input.reason) }
  return change(caller.db, 'request', async (tx) => {
    const jobs = await lockNamedJobs(caller, tx, input.ids)
    const obstacleTo = (job: Job) => (!isLive(job) ? ENDED : input.ids.includes(job.id) ? null : 'It has been edited.')
    const ids = await idempotently(caller, tx, 'cancel many', input, async () => {
      const made = jobs
        .filter((job) => !obstacleTo(job))
        .map((job) => addConfirmation(tx.changes, { action: 'CANCEL', job, expectedVersion: job.version }, request))
      await tx.flush()
      return made.map(({ id }) => id)
    })
    const confirmations = await findConfirmations(tx, ids)
    const requested = new Set(confirmations.map(({ lineageId }) => lineageId))
    const passedOver = jobs
      .filter(({ lineageId }) => !requested.has(lineageId))
      .map((job): PassedOver => ({ job, reason: obstacleTo(job) ?? ENDED }))
    return { confirmations, passedOver }
  })
}

/** One decision for many requests to cancel. Deciding the same way again changes nothing. */
export function decideCancellations(caller: Caller, { ids, approve }: { ids: string[]; approve: boolean }) {
  const status = approve ? 'APPROVED' : 'REJECTED'
  return change(caller.db, 'decide', async (tx) => {
    const read = () => findConfirmations(tx, ids)
    const jobs = await lockNamed(caller, tx, ids, 'confirmation', read)
    const confirmations = await read()
    if (confirmations.some(({ action }) => action !== 'CANCEL')) {
      refuse('INVALID_INPUT', 'Only requests to cancel a job can be decided together.', ['ids'])
    }

    function decide(confirmation: Confirmation, job: Job): PassedOver[] {
      const current = statusAt(confirmation, tx.now)
      if (current === status) return []
      if (current !== 'PENDING') {
        return [{ job, reason: confirmation.obstacle ?? `Its request is ${current.toLowerCase()}.` }]
      }
      // Another request of this call may have cancelled it.
      if (approve && !isLive(job)) return [{ job, reason: ENDED }]
      decideConfirmation(tx.changes, confirmation, job, caller.principal, status)
      if (approve) cancelJob(tx.changes, job, confirmation.reason)
      return []
    }

    return jobs.flatMap((job) =>
      confirmations.filter(({ lineageId }) => lineageId === job.lineageId).flatMap((each) => decide(each, job)),
    )
  })
}
