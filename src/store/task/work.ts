import type { Transaction } from '../../db/db.ts'
import type { Changes } from '../../domain/changes.ts'
import { isAtWork } from '../../domain/fire/results.ts'
import type { Entry, Job, JobVersion, OpenWork, PushEntry, Work } from '../../domain/model.ts'
import { endIfRevoked } from '../../domain/task/delivery.ts'
import { stepEntryId } from '../../domain/task/task.ts'
import { openStepIndex } from '../../domain/workflow/run.ts'
import { findRevoked } from '../access/principals.ts'
import { findVersions, lockJobs } from '../job/jobs.ts'
import { findFires, findRuns } from '../rows.ts'
import { byId, distinct } from '../tables.ts'
import { limitBySize } from './batch-size.ts'
import { lockEntries } from './tasks.ts'

export async function loadWork(tx: Transaction, locked: Job[], fireIds: string[]): Promise<Work[]> {
  const fires = await findFires(tx, fireIds)
  const jobs = new Map(locked.map((job) => [job.lineageId, job]))
  const current = byId<JobVersion>(locked)
  const replaced = byId(await findVersions(tx, distinct(fires.map((f) => !current.has(f.cronJobId) && f.cronJobId))))
  const runs = byId(await findRuns(tx, distinct(fires.map((fire) => fire.workflowRunId))))
  return fires.flatMap((fire) => {
    const job = jobs.get(fire.lineageId)
    const source = current.get(fire.cronJobId) ?? replaced.get(fire.cronJobId)
    return job && source ? [{ job, source, fire, entry: null, run: runs.get(fire.workflowRunId ?? '') ?? null }] : []
  })
}

/** Completes entries whose lineages are locked, in their order. Channel pushes have no fire, and are left out. */
export async function loadOpenWork(tx: Transaction, locked: Job[], entries: Entry[]): Promise<OpenWork[]> {
  const works = await loadWork(tx, locked, distinct(entries.map((entry) => entry.fireId)))
  const byFire = new Map(works.map((work) => [work.fire.id, work]))
  return entries.flatMap((entry) => {
    const work = byFire.get(entry.fireId ?? '')
    return work ? [Object.assign(work, { entry })] : []
  })
}

export type EntryRef = Pick<Entry, 'id' | 'lineageId'>

export interface LockedEntries {
  works: OpenWork[]
  pushes: PushEntry[]
}

/** Locks the lineages of some entries, then reads those entries afresh and keeps the ones that `keep` still wants. */
export async function lockOpenWork(
  tx: Transaction,
  refs: EntryRef[],
  keep: (entry: Entry) => boolean,
  skipLocked = false,
): Promise<LockedEntries> {
  const jobs = await lockJobs(
    tx,
    refs.map((ref) => ref.lineageId),
    skipLocked,
  )
  const locked = new Set(jobs.map((job) => job.lineageId))
  const ids = refs.filter(({ lineageId }) => !lineageId || locked.has(lineageId)).map(({ id }) => id)
  const entries = (await lockEntries(tx, ids)).filter(keep)
  return {
    works: await loadOpenWork(tx, jobs, entries),
    pushes: entries.filter((entry): entry is PushEntry => entry.push !== null),
  }
}

/** Locks the lineages of a portion of these fires, whether or not they are still open. */
export async function lockFires(tx: Transaction, ids: string[], skipLocked = false): Promise<Work[]> {
  const found = await limitBySize(
    tx,
    await tx.query<EntryRef>('SELECT id, "lineageId" FROM "Fire" WHERE id = ANY($1)', [ids]),
  )
  const jobs = await lockJobs(
    tx,
    found.map((fire) => fire.lineageId),
    skipLocked,
  )
  const works = await loadWork(
    tx,
    jobs,
    found.map((fire) => fire.id),
  )
  const entryIdOf = ({ fire, run }: Work) => (run ? stepEntryId(fire.id, openStepIndex(run)) : fire.id)
  const open = works.filter(isAtWork)
  const entries = byId(await lockEntries(tx, open.map(entryIdOf)))
  for (const work of open) work.entry = entries.get(entryIdOf(work)) ?? null
  return works
}

export const lockFire = async (tx: Transaction, id: string): Promise<Work | undefined> => (await lockFires(tx, [id]))[0]

export interface Pulse {
  id: string
  progressAt: Date | null
  progressNote: string | null
}

/** Stamps the heartbeats of running actions. One whose fire is being changed just now is stamped next time. */
export async function stampHeartbeats(tx: Transaction, pulses: Pulse[]): Promise<void> {
  await tx.query(
    `WITH pulse AS (
       SELECT p.* FROM json_populate_recordset(NULL::"Fire", $1) p JOIN "Fire" f USING (id)
       WHERE f.status IN ('RUNNING', 'HANDED_OFF') FOR UPDATE OF f SKIP LOCKED)
     UPDATE "Fire" f SET ("heartbeatAt", "progressAt", "progressNote") = ($2, pulse."progressAt", pulse."progressNote")
     FROM pulse WHERE f.id = pulse.id`,
    [JSON.stringify(pulses), tx.now],
  )
}

/** Ends the waiting fires of agents that have been revoked, and returns the rest. */
export async function withoutRevoked(tx: Transaction, changes: Changes, works: OpenWork[]): Promise<OpenWork[]> {
  const revoked = await findRevoked(tx, distinct(works.map(({ source }) => source.ownerId)))
  return works.filter((work) => !endIfRevoked(changes, work, revoked))
}
