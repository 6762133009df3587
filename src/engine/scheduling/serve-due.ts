import type { Transaction } from '../../db/db.ts'
import { Changes } from '../../domain/changes.ts'
import { serveJob } from '../../domain/job/occurrences.ts'
import type { OpenWork, Work } from '../../domain/model.ts'
import { apply } from '../../store/apply.ts'
import { type DueWindow, lockDueJobs } from '../../store/job/jobs.ts'
import { loadPast } from '../../store/job/past.ts'
import { withReferences } from '../../store/job/references.ts'
import type { ClaimBatch } from '../delivery/claim-batch.ts'
import type { Dispatcher } from '../delivery/dispatcher.ts'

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

const isReadyToSend = (work: Work): work is OpenWork => work.entry?.dueAt != null

/**
 * Serves one batch of due jobs as of the window's end, and claims for this node the deliveries
 * that it has room for. Returns how many jobs it found.
 */
export async function serveDue(
  tx: Transaction,
  window: DueWindow,
  dispatcher: Dispatcher,
  batch: ClaimBatch,
): Promise<number> {
  const jobs = await lockDueJobs(tx, window, JOBS_PER_BATCH)
  if (jobs.length === 0) return 0
  const pastOf = await loadPast(tx, dispatcher.nodeId, jobs, window.until)
  const sources = jobs.flatMap((job) => pastOf(job).open.map(({ source }) => source))
  const changes = new Changes(window.until)
  await withReferences(tx, [...jobs, ...sources], (references) => {
    for (const job of jobs) {
      if (changes.fires.added.size >= FIRES_PER_BATCH) break
      try {
        for (const work of serveJob(changes, job, pastOf(job), references)) {
          if (isReadyToSend(work) && batch.admit(work.entry)) dispatcher.claim(changes, batch, work)
        }
      } catch (cause) {
        throw new UnservableJob(job.lineageId, cause)
      }
    }
  })
  await apply(tx, changes)
  return jobs.length
}
