import type { Changes } from '../../domain/changes.ts'
import { declareEnabled, grantJob, setEnabled } from '../../domain/job/lifecycle.ts'
import { requireState } from '../../domain/job/status.ts'
import type { GrantLevel, Job } from '../../domain/model.ts'
import { found, Refusal } from '../../domain/refusal.ts'
import { change } from '../../store/change.ts'
import { findPrincipals } from '../../store/rows.ts'
import { type Caller, lockManagedJob } from '../caller.ts'
import { parse, text } from '../inputs/parse.ts'

/** Changes a job in place. Whatever stands in the way lies with the job, so refusals point at `field`. */
async function changeJob(caller: Caller, id: string, field: string, alter: (changes: Changes, job: Job) => void) {
  try {
    return await change(caller.db, 'change job', async (tx) => {
      const job = await lockManagedJob(caller, tx, id)
      alter(tx.changes, job)
      return job
    })
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.errors.map((each) => ({ ...each, field: [field] }))) : error
  }
}

interface EnabledInput {
  id: string
  enabled: boolean
  file?: { label: string; madeJob?: boolean | null } | null
}

export async function setJobEnabled(caller: Caller, { id, enabled, file }: EnabledInput): Promise<Job> {
  const declaration = file && {
    file: parse(text(100), file.label, ['file', 'label']),
    enabled,
    madeJob: !!file.madeJob,
  }
  const principalId = caller.principal.id
  return changeJob(caller, id, 'id', (changes, job) => {
    requireState(enabled ? 'RESUME' : 'PAUSE', job)
    if (declaration) declareEnabled(changes, job, principalId, declaration)
    else setEnabled(changes, job, principalId, enabled)
  })
}

export async function setGrant(
  caller: Caller,
  input: { cronJobId: string; agentId: string; level?: GrantLevel | null },
) {
  const [principal] = await findPrincipals(caller.db, [input.agentId])
  const agent = found(principal?.role === 'AGENT' ? principal : null, 'agent', ['agentId'])
  return changeJob(caller, input.cronJobId, 'cronJobId', (changes, job) => {
    // An ended job keeps its history, so access to it can still be taken away.
    if (input.level || job.replacedById) requireState('UPDATE', job)
    grantJob(changes, job, caller.principal, agent, input.level ?? null)
  })
}
