import { serveJob } from '../../domain/job/occurrences.ts'
import type { OpenWork, Work } from '../../domain/model.ts'
import type { Change } from '../../store/change.ts'
import { type DueWindow, lockDueJobs } from '../../store/job/jobs.ts'
import { loadPast } from '../../store/job/past.ts'
import { withReferences } from '../../store/job/references.ts'
import type { Dispatcher } from '../delivery/dispatcher.ts'
import type { LeaseBatch } from '../delivery/lease-batch.ts'

const JOBS_PER_BATCH = 500
/** One job that catches up can make a thousand fires. */
const FIRES_PER_BATCH = 2000

/** The rules failed on one job, which must not keep the others from firing. */
export class UnservableJob extends Error {
  constructor(
    readonly lineageId: string,
    cause: unknown,
  ) {
    super(`The scheduler cannot serve job ${lineageId}`, { cause })
  }
}

const isReady = (work: Work): work is OpenWork => work.task?.state === 'READY'

/**
 * Serves one batch of due jobs as of the window's end, and leases to this node the tasks
 * that it has room for. Returns how many jobs it found.
 */
export async function serveDue(
  tx: Change,
  window: DueWindow,
  dispatcher: Dispatcher,
  batch: LeaseBatch,
): Promise<number> {
  const jobs = await lockDueJobs(tx, window, JOBS_PER_BATCH)
  if (jobs.length === 0) return 0
  const pastOf = await loadPast(tx, dispatcher.nodeId, jobs, window.until)
  const sources = jobs.flatMap((job) => pastOf(job).open.map(({ source }) => source))
  const { changes } = tx
  await withReferences(tx, [...jobs, ...sources], (references) => {
    for (const job of jobs) {
      if (changes.fires.added.size >= FIRES_PER_BATCH) break
      try {
        serveJob(changes, job, pastOf(job), references)
        for (const work of changes.queued) {
          if (isReady(work) && batch.admit(work.task)) dispatcher.lease(changes, batch, work)
        }
        changes.queued.clear()
      } catch (cause) {
        throw new UnservableJob(job.lineageId, cause)
      }
    }
  })
  await tx.flush()
  return jobs.length
}
