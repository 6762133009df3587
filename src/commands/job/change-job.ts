import { declareEnabled, grantJob, setEnabled } from '../../domain/job/lifecycle.ts'
import { replan } from '../../domain/job/replan.ts'
import { skipNext, undoSkips } from '../../domain/job/skip.ts'
import { isEnabled, requireState } from '../../domain/job/status.ts'
import type { GrantLevel, Job } from '../../domain/model.ts'
import { Refusal, refuse } from '../../domain/refusal.ts'
import { type Change, change } from '../../store/change.ts'
import { findPrincipals } from '../../store/rows.ts'
import { type Caller, lockManagedJob, owned } from '../caller.ts'
import { parse, text } from '../inputs/parse.ts'
import { requireWorkflowOf } from '../workflow/require-use.ts'

/** Changes a job in place. A refusal that is about the job, and not about another input, points at `field`. */
async function changeJob(
  caller: Caller,
  id: string,
  field: string,
  alter: (tx: Change, job: Job) => void | Promise<void>,
) {
  try {
    return await change(caller.db, 'change job', async (tx) => {
      const job = await lockManagedJob(caller, tx, id)
      replan(tx.changes, job)
      await alter(tx, job)
      return job
    })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const isOwn = (path: string[] | null) => path?.[0] === 'until' || path?.[0] === 'occurrence'
    throw new Refusal(error.errors.map((each) => (isOwn(each.field) ? each : { ...each, field: [field] })))
  }
}

interface EnabledInput {
  id: string
  enabled: boolean
  until?: Date | null
  file?: { label: string; madeJob?: boolean | null } | null
}

export async function setJobEnabled(caller: Caller, { id, enabled, until, file }: EnabledInput): Promise<Job> {
  if (until && (enabled || file)) refuse('INVALID_INPUT', 'until goes only with a pause, and without file.', ['until'])
  const declaration = file && {
    file: parse(text(100), file.label, ['file', 'label']),
    enabled,
    madeJob: !!file.madeJob,
  }
  const principalId = caller.principal.id
  return changeJob(caller, id, 'id', async (tx, job) => {
    const { changes } = tx
    requireState(enabled ? 'RESUME' : 'PAUSE', job)
    if (!isEnabled(job) && (enabled || until)) await requireWorkflowOf(caller, tx, job)
    if (declaration) declareEnabled(changes, job, principalId, declaration)
    else setEnabled(changes, job, principalId, enabled, until)
  })
}

export async function skipNextOccurrence(caller: Caller, { id, occurrence }: { id: string; occurrence?: Date | null }) {
  let skipped: Date | undefined
  const job = await changeJob(caller, id, 'id', ({ changes }, job) => {
    requireState('PAUSE', job)
    skipped = skipNext(changes, job, caller.principal.id, occurrence)
  })
  return { job, skipped }
}

export function restoreSkips(caller: Caller, { id }: { id: string }): Promise<Job> {
  return changeJob(caller, id, 'id', ({ changes }, job) => {
    requireState('RESUME', job)
    undoSkips(changes, job, caller.principal.id)
  })
}

export async function setGrant(
  caller: Caller,
  input: { cronJobId: string; agentId: string; level?: GrantLevel | null },
) {
  const [principal] = await findPrincipals(caller.db, [input.agentId])
  const agent = owned(caller, 'agent', principal?.role === 'AGENT' ? principal : null, ['agentId'])
  return changeJob(caller, input.cronJobId, 'cronJobId', ({ changes }, job) => {
    // An ended job keeps its history, so access to it can still be taken away.
    if (input.level || job.replacedById) requireState('UPDATE', job)
    if (agent.tenantId !== job.tenantId)
      refuse('INVALID_INPUT', 'The job and the agent belong to different tenants.', [])
    grantJob(changes, job, caller.principal, agent, input.level ?? null)
  })
}
