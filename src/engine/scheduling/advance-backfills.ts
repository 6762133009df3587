import { nextOccurrences, nextToRun, type Turn, takeTurn } from '../../domain/backfill/advance.ts'
import { stopBackfill } from '../../domain/backfill/backfill.ts'
import type { References } from '../../domain/fire/start.ts'
import type { Backfill, Job } from '../../domain/model.ts'
import { SECOND } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { findNextBackfills, loadKnownFires } from '../../store/backfill/backfills.ts'
import { type Change, change } from '../../store/change.ts'
import { lockJobs, withReplacedVersions } from '../../store/job/jobs.ts'
import { withReferences } from '../../store/job/references.ts'
import { findBackfills } from '../../store/rows.ts'
import { distinct } from '../../store/tables.ts'
import { limitBySize } from '../../store/task/batch-size.ts'
import { loadWork } from '../../store/task/work.ts'

const BATCH_SIZE = 10
const POLL_MS = 15 * SECOND
const CONTENDED_MS = 20

/** A schedule that cannot be read must not keep the other backfills from their turns. */
function timesOf({ log }: Services, backfill: Backfill, job: Job): number[] {
  try {
    return nextOccurrences(backfill, job)
  } catch (err) {
    log.error({ err, backfillId: backfill.id }, 'Stopping a backfill whose schedule cannot be read')
    stopBackfill(backfill, "The scheduler could not work with the job's schedule; see the log.")
    return []
  }
}

/** Returns how many had their turn. It waits for no lock, as a herd that is served ahead would give way to that. */
async function takeTurns(services: Services, tx: Change, due: Pick<Backfill, 'id' | 'lineageId'>[]): Promise<number> {
  const jobs = await lockJobs(tx, distinct(due.map(({ lineageId }) => lineageId)), true)
  const jobOf = new Map(jobs.map((job) => [job.lineageId, job]))
  const locked = await findBackfills(
    tx,
    due.flatMap(({ id, lineageId }) => (jobOf.has(lineageId) ? id : [])),
  )
  const backfills = locked.filter(({ finishedAt }) => !finishedAt)
  if (backfills.length === 0) return 0
  const open = await loadWork(
    tx,
    jobs,
    backfills.flatMap(({ openFireIds }) => openFireIds),
  )
  const versions = await withReplacedVersions(
    tx,
    jobs,
    backfills.map(({ cronJobId }) => cronJobId),
  )
  const turns = backfills.flatMap((backfill): Turn[] => {
    const job = jobOf.get(backfill.lineageId)
    const own = open.filter(({ fire }) => fire.backfillId === backfill.id)
    return job ? [{ backfill, job, open: own, times: timesOf(services, backfill, job), known: new Map() }] : []
  })
  await loadKnownFires(tx, turns)
  const take = (references: References) => {
    for (const turn of turns) takeTurn(tx.changes, turn, versions.get(turn.backfill.cronJobId) ?? turn.job, references)
  }
  await withReferences(tx, jobs, take, turns.flatMap(nextToRun))
  return turns.length
}

/** Gives the backfills that are due a turn each. */
export async function advanceBackfills(services: Services): Promise<number> {
  const { db } = services
  const now = db.clock.now()
  const next = await findNextBackfills(db, now, BATCH_SIZE)
  const due = next.filter(({ dueAt }) => dueAt <= now)
  if (due.length === 0) return Math.min(+(next[0]?.dueAt ?? Infinity) - +now, POLL_MS)
  const fitting = await limitBySize(db, due)
  return (await change(db, 'backfill', (tx) => takeTurns(services, tx, fitting))) > 0 ? 0 : CONTENDED_MS
}
