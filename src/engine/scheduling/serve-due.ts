import type { References } from '../../domain/fire/start.ts'
import { serveJob } from '../../domain/job/occurrences.ts'
import { isOfThePast } from '../../domain/template/index.ts'
import type { Change } from '../../store/change.ts'
import { type DueWindow, lockDueJobs } from '../../store/job/jobs.ts'
import { loadPast } from '../../store/job/past.ts'
import { withReferences } from '../../store/job/references.ts'
import type { Dispatcher, Leases } from '../delivery/dispatcher.ts'

const JOBS_PER_BATCH = 500
const FIRES_PER_BATCH = 1000
/** A job that catches up makes several fires, and is slow to count what it missed. Others must not wait for that. */
const CATCH_UPS_PER_BATCH = 40

/** The rules failed on one job, which must not keep the others from firing. */
export class UnservableJob extends Error {
  constructor(
    readonly lineageId: string,
    cause: unknown,
  ) {
    super(`The scheduler cannot serve job ${lineageId}`, { cause })
  }
}

/**
 * Serves one batch of due jobs as of the window's end, and leases to this node the tasks
 * that it has room for. Returns how many jobs it found.
 */
export async function serveDue(
  tx: Change,
  window: DueWindow,
  dispatcher: Dispatcher,
  leases: Leases,
  most = Infinity,
): Promise<number> {
  const jobs = await lockDueJobs(tx, window, Math.min(most, JOBS_PER_BATCH))
  if (jobs.length === 0) return 0
  const reader = { nodeId: dispatcher.nodeId, refusals: dispatcher.gates.refusals() }
  const pastOf = await loadPast(tx, reader, jobs, window.until)
  const open = jobs.flatMap((job) => pastOf(job).open)
  const { changes } = tx
  const serve = (references: References) => {
    let catchUps = 0
    for (const job of jobs) {
      try {
        serveJob(changes, job, pastOf(job), references)
        dispatcher.leaseQueued(changes, leases)
      } catch (cause) {
        throw new UnservableJob(job.lineageId, cause)
      }
      if (job.catchUpThrough && ++catchUps === CATCH_UPS_PER_BATCH) break
      if (changes.fires.added.size >= FIRES_PER_BATCH) break
    }
  }
  const retries = open.map(({ fire }) => fire).filter(isOfThePast)
  await withReferences(tx, [...jobs, ...open.map(({ source }) => source)], serve, retries)
  await tx.flush()
  return jobs.length
}
