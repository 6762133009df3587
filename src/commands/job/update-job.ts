import { only } from '../../db/db.ts'
import { requireTarget } from '../../domain/access/access.ts'
import { replaceJob } from '../../domain/job/lifecycle.ts'
import { requireState, requireVersion } from '../../domain/job/status.ts'
import { isForAdmins } from '../../domain/job/target.ts'
import type { Job } from '../../domain/model.ts'
import { refuse, within } from '../../domain/refusal.ts'
import { requireInterval } from '../../domain/tenant/interval.ts'
import { attachCalendars } from '../../store/calendar/calendars.ts'
import { change } from '../../store/change.ts'
import { findJobs, findLiveJobsByKey } from '../../store/job/jobs.ts'
import { requireNamed } from '../../store/job/named.ts'
import { atHomeOf, type Caller, lockHome, lockManagedJob, readManagedJob } from '../caller.ts'
import { idempotently, type Repeatable } from '../idempotently.ts'
import { type JobInput, readJob } from '../inputs/job.ts'
import { targetReader } from '../inputs/target.ts'
import { requireWorkflowOf } from '../workflow/require-use.ts'

interface UpdateInput extends Repeatable {
  id: string
  expectedVersion: number
  patch: JobInput
}

/** Returns the replacement, which a dry run does not store. */
export async function updateJob(given: Caller, input: UpdateInput): Promise<Job> {
  const base = await readManagedJob(given, input.id)
  const caller = await atHomeOf(given, base)
  const { principal, db } = caller
  if (isForAdmins(base.target.kind)) requireTarget(principal, base.target, ['id'])
  await requireWorkflowOf(caller, db, base)
  const definitionAt = await within(['patch'], () => readJob(caller, targetReader(caller), input.patch, base))

  return change(db, 'update', async (tx) => {
    let job: Job | undefined
    const ids = await idempotently(caller, tx, 'update', input, async () => {
      const old = await lockManagedJob(caller, tx, input.id)
      requireVersion(old, input.expectedVersion)
      requireState('UPDATE', old)
      const definition = definitionAt(tx.now)
      await attachCalendars(tx, [definition], true)
      await within(['patch'], () => requireNamed(tx, old.tenantId, definition))
      const { dedupeKey } = definition
      if (dedupeKey !== old.dedupeKey && principal.role === 'AGENT' && old.ownerId !== principal.id) {
        refuse('FORBIDDEN', 'An agent may change the dedupeKey of its own jobs only.', ['patch', 'dedupeKey'])
      }
      const [holder] = dedupeKey && dedupeKey !== old.dedupeKey ? await findLiveJobsByKey(tx, old, [dedupeKey]) : []
      if (holder) refuse('DUPLICATE_KEY', 'Another job has this dedupeKey.', ['patch', 'dedupeKey'])
      job = await within(['patch'], () => replaceJob(tx.changes, old, principal, definition))
      const [tenant, replacement] = [await lockHome(caller, tx), job]
      await within(['patch'], () => requireInterval(tenant, replacement, tx.now))
      if (input.dryRun) tx.discard()
      return [job.id]
    })
    return job ?? only(await findJobs(tx, ids))
  })
}
