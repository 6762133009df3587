import { isBusy, isLive } from '../../domain/job/status.ts'
import { refuse } from '../../domain/refusal.ts'
import { pruneOrphanLogs } from '../../store/log/chunks.ts'
import { deleteLineages } from '../../store/upkeep/retention.ts'
import { type Caller, lockManagedJob, readManagedJob } from '../caller.ts'

const FIRES_PER_BATCH = 5000

/** Deletes the lineage of any of its versions. A long history goes in batches, and the job itself last. */
export async function deleteJob(caller: Caller, { id }: { id: string }): Promise<string> {
  const { currentJobId, lineageId, tenantId } = await readManagedJob(caller, id)
  for (let isGone = false; !isGone; ) {
    isGone = await caller.db.transaction(async (tx) => {
      const job = await lockManagedJob(caller, tx, currentJobId)
      if (isLive(job) || job.replacedById) refuse('INVALID_INPUT', 'This job has not ended. Cancel it first.', ['id'])
      if (isBusy(job) || job.heldFires > 0) {
        refuse('JOB_FIRING', 'A fire of this job is still open. Wait for it to end, or stop it.', ['id'])
      }
      const isDone = await deleteLineages(tx, [lineageId], FIRES_PER_BATCH)
      if (isDone) tx.hints.add('deleted:').add(`deleted:${tenantId ?? ''}`)
      return isDone
    })
  }
  while ((await caller.db.transaction(pruneOrphanLogs)) > 0);
  return id
}
