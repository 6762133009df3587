import type { Transaction } from '../db/db.ts'
import { Changes } from '../domain/changes.ts'
import type { Job, OpenWork, Work } from '../domain/model.ts'
import { isBusy, serveJob } from '../domain/occurrences.ts'
import { apply } from '../store/apply.ts'
import { type DueWindow, lockDueJobs } from '../store/jobs.ts'
import { findEntriesOf } from '../store/outbox.ts'
import { withSurroundings } from '../store/surroundings.ts'
import { loadOpenWork } from '../store/work.ts'
import type { Dispatcher } from './dispatcher.ts'
import type { Intake } from './intake.ts'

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

async function openWorkOf(tx: Transaction, nodeId: string, jobs: Job[]): Promise<Map<string, OpenWork[]>> {
  const busy = jobs.filter(isBusy)
  const replaces = (job: Job) => job.policy.overlap === 'REPLACE'
  const entries = await findEntriesOf(
    tx,
    nodeId,
    busy.filter(replaces),
    busy.filter((job) => !replaces(job)),
  )
  const open = new Map<string, OpenWork[]>()
  if (entries.length === 0) return open
  for (const work of await loadOpenWork(tx, jobs, entries)) {
    const works = open.get(work.job.lineageId) ?? []
    open.set(work.job.lineageId, works)
    works.push(work)
  }
  return open
}

/**
 * Serves one batch of due jobs as of the window's end, and claims for this node the deliveries
 * that it has room for. Returns how many jobs it found.
 */
export async function serveDue(
  tx: Transaction,
  window: DueWindow,
  dispatcher: Dispatcher,
  intake: Intake,
): Promise<number> {
  const jobs = await lockDueJobs(tx, window, JOBS_PER_BATCH)
  if (jobs.length === 0) return 0
  const open = await openWorkOf(tx, dispatcher.nodeId, jobs)
  const sources = [...open.values()].flatMap((works) => works.map(({ source }) => source))
  const changes = new Changes(window.until)
  await withSurroundings(tx, [...jobs, ...sources], (surroundings) => {
    for (const job of jobs) {
      if (changes.fires.added.size >= FIRES_PER_BATCH) break
      try {
        for (const work of serveJob(changes, job, open.get(job.lineageId) ?? [], surroundings)) {
          if (isReadyToSend(work) && intake.admit(work.entry)) dispatcher.claim(changes, intake, work)
        }
      } catch (cause) {
        throw new UnservableJob(job.lineageId, cause)
      }
    }
  })
  await apply(tx, changes)
  return jobs.length
}
