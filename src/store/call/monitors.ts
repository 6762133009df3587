import type { Sql, Transaction } from '../../db/db.ts'
import type { Monitor } from '../../domain/call/ping.ts'
import { scheduledFireId } from '../../domain/ids.ts'
import type { Job, Lineage, Task } from '../../domain/model.ts'
import { withCurrentJobs } from '../job/jobs.ts'
import { byId, distinct } from '../tables.ts'
import { loadWork } from '../task/work.ts'

const RUNNING_FIRES = 100
const WAITING_FIRES = 10

export interface PingKey {
  seed: string
  rid?: string
}

function findAwaited(tx: Transaction, jobs: Job[]): Promise<Task[]> {
  const newest = (condition: string, limit: number) =>
    `(SELECT * FROM "Task" WHERE "lineageId" = lineage AND state = 'AWAITED' AND ${condition} ORDER BY id DESC LIMIT ${limit})`
  return tx.query(
    `SELECT t.* FROM unnest($1::text[]) lineage,
       LATERAL (${newest('attempts = 0', WAITING_FIRES)} UNION ALL ${newest('attempts > 0', RUNNING_FIRES)}) t`,
    [jobs.map(({ lineageId }) => lineageId)],
  )
}

/** Of each monitor, the newest fire and the one that has the ping's run id. */
function findRecent(tx: Transaction, pings: { lineageId: string; rid?: string }[]): Promise<{ id: string }[]> {
  const fires = 'SELECT id FROM "Fire" WHERE "lineageId" = lineage'
  return tx.query(
    `SELECT f.id FROM unnest($1::text[], $2::text[]) ping(lineage, rid), LATERAL (
       (${fires} ORDER BY id DESC LIMIT 1) UNION ALL ${fires} AND rid IS NOT NULL AND calls->>'rid' = rid) f`,
    [pings.map(({ lineageId }) => lineageId), pings.map(({ rid }) => rid ?? null)],
  )
}

/** Locks the monitors that these pings are for, and gives them by their seeds. */
export async function lockMonitors(tx: Transaction, pings: PingKey[], skipLocked: boolean) {
  const lineages = await tx.query<Lineage>(
    `SELECT * FROM "Lineage" WHERE "pingSeed" = ANY($1) ORDER BY "lineageId" FOR UPDATE ${skipLocked ? 'SKIP LOCKED' : ''}`,
    [pings.map(({ seed }) => seed)],
  )
  const jobs = await withCurrentJobs(tx, lineages)
  const monitors = new Map<string | null, Monitor>(jobs.map((job) => [job.pingSeed, { job, works: [] }]))
  if (jobs.length === 0) return monitors

  const tasks = byId(await findAwaited(tx, jobs))
  const recent = await findRecent(
    tx,
    pings.map(({ seed, rid }) => ({ lineageId: monitors.get(seed)?.job.lineageId ?? '', rid })),
  )
  const latest = jobs.map(({ lineageId, lastScheduledFor: at }) => at && scheduledFireId(lineageId, at))
  for (const work of await loadWork(tx, jobs, distinct([...tasks.keys(), ...recent.map(({ id }) => id), ...latest]))) {
    work.task = tasks.get(work.fire.id) ?? null
    if (work.source.target.kind === 'PING') monitors.get(work.job.pingSeed)?.works.push(work)
  }
  return monitors
}

/** Says that pings may have gone unheard or unjudged until now. */
export async function restartWatch(sql: Sql): Promise<void> {
  await sql.query('UPDATE "Cluster" SET "watchedSince" = cronfire_now()')
}
