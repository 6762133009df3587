import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { Job, JobVersion, Lineage } from '../../domain/model.ts'
import { attachCalendars } from '../calendar/calendars.ts'
import { ownedBy } from '../scope.ts'
import { byId, distinct, JOB_COLUMNS, JOBS, jobColumns, lineageColumns, Params } from '../tables.ts'
import { findVersionsThatFit } from '../task/batch-size.ts'

export function findJobs(sql: Sql, ids: readonly string[]): Promise<Job[]> {
  return sql.query(`SELECT ${JOB_COLUMNS} FROM ${JOBS} WHERE j.id = ANY($1)`, [ids])
}

export function findCurrentJobs(sql: Sql, lineageIds: readonly string[]): Promise<Job[]> {
  return sql.query(
    `SELECT ${JOB_COLUMNS} FROM "Lineage" l JOIN "CronJob" j ON j.id = l."currentJobId" WHERE l."lineageId" = ANY($1)`,
    [lineageIds],
  )
}

export type Outline = Pick<JobVersion, 'id' | 'lineageId' | 'tenantId' | 'labels' | 'readers'>

/** For each id of a job or a lineage, its current labels and readers, without the target, which may be large. */
export function findOutlines(sql: Sql, ids: readonly string[]): Promise<Outline[]> {
  return sql.query(
    `SELECT asked.id, j."lineageId", j."tenantId", j.labels, j.readers FROM unnest($1::text[]) asked(id)
     JOIN "Lineage" l ON l."lineageId" = coalesce((SELECT "lineageId" FROM "CronJob" WHERE id = asked.id), asked.id)
     JOIN "CronJob" j ON j.id = l."currentJobId"`,
    [ids],
  )
}

export async function findVersions(sql: Sql, ids: string[]): Promise<JobVersion[]> {
  return ids.length === 0 ? [] : sql.query('SELECT * FROM "CronJob" WHERE id = ANY($1)', [ids])
}

/** The versions with these ids, by id. Only those that `current` does not have are read. */
export async function withReplacedVersions(sql: Sql, current: Job[], ids: string[]): Promise<Map<string, JobVersion>> {
  const versions = byId<JobVersion>(current)
  const replaced = await findVersions(sql, distinct(ids.filter((id) => !versions.has(id))))
  for (const version of replaced) versions.set(version.id, version)
  return versions
}

const currentIdsOf = (lineages: Lineage[]) => lineages.map(({ currentJobId }) => currentJobId)

/** V8 turns an object that gains this many properties one by one into a hash table, five times as large. */
const BLANK_JOB = Object.fromEntries([...jobColumns, ...lineageColumns].map((column) => [column, null]))

async function joined(tx: Transaction, lineages: Lineage[], versions: JobVersion[], holdCalendars = false) {
  const found = byId(versions)
  const jobs = lineages.flatMap((lineage): Job[] => {
    const version = found.get(lineage.currentJobId)
    // On Node.js 20, a second spread of so many columns takes twenty times as long.
    return version ? [Object.assign({ ...BLANK_JOB }, version, lineage)] : []
  })
  await attachCalendars(tx, jobs, holdCalendars)
  return jobs
}

/** Read after the lock, not joined to it: a join would show the job as it stood before the wait. */
export async function withCurrentJobs(tx: Transaction, lineages: Lineage[]): Promise<Job[]> {
  return joined(tx, lineages, await findVersions(tx, currentIdsOf(lineages)))
}

/** Locks lineages, always in the same order, and returns the newest job of each. */
export async function lockJobs(tx: Transaction, lineageIds: (string | null)[], skipLocked = false): Promise<Job[]> {
  const ids = distinct(lineageIds)
  if (ids.length === 0) return []
  const lineages = await tx.query<Lineage>(
    `SELECT * FROM "Lineage" WHERE "lineageId" = ANY($1) ORDER BY "lineageId" FOR UPDATE ${skipLocked ? 'SKIP LOCKED' : ''}`,
    [ids],
  )
  return withCurrentJobs(tx, lineages)
}

/** Locks the lineage of any of its versions. `job` and `current` are one object unless the job was replaced. */
export async function lockJob(tx: Transaction, id: string): Promise<{ job: Job; current: Job } | null> {
  const lineages = await tx.query<Lineage>(
    `SELECT * FROM "Lineage" WHERE "lineageId" = (SELECT "lineageId" FROM "CronJob" WHERE id = $1) FOR UPDATE`,
    [id],
  )
  const [current] = await withCurrentJobs(tx, lineages)
  return current ? { current, job: current.id === id ? current : only(await findJobs(tx, [id])) } : null
}

export interface DueWindow {
  /** Jobs due from here to `until`, both included. */
  from: Date
  until: Date
  /** Leaves out jobs with a fire or run open, whose overlap cannot be judged ahead of time. */
  idleOnly: boolean
  /** Which end of the window to take from. */
  first: 'newest' | 'oldest'
}

export async function lockDueJobs(
  tx: Transaction,
  { from, until, idleOnly, first }: DueWindow,
  limit: number,
): Promise<Job[]> {
  const lineages = await tx.query<Lineage>(
    `SELECT * FROM "Lineage"
     WHERE "dueAt" BETWEEN $1 AND $2 AND (NOT $3 OR "openFires" + "openRuns" + "openManualFires" + "openLateRuns" = 0)
       AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     ORDER BY ${first === 'newest' ? '"dueAt" DESC, "noticeSeconds"' : '"dueAt"'} LIMIT $4 FOR UPDATE SKIP LOCKED`,
    [from, until, idleOnly, limit],
  )
  return joined(tx, lineages, await findVersionsThatFit(tx, currentIdsOf(lineages)), true)
}

/** The next lineages, in id order, that the scheduler waits for. `zoned` keeps those whose next fire depends on a zone. */
export function findScheduledLineages(
  sql: Sql,
  { after, zoned, dueBy }: { after: string; zoned: boolean; dueBy?: Date },
  limit: number,
): Promise<Pick<Job, 'lineageId'>[]> {
  return sql.query(
    `SELECT "lineageId" FROM "Lineage" l WHERE "lineageId" > $1 AND "dueAt" <= coalesce($3::timestamptz, 'infinity')
       AND (NOT $2 OR (SELECT schedule->>'timezone' <> 'UTC' OR "except"->>'timezone' <> 'UTC' FROM "CronJob" WHERE id = l."currentJobId"))
     ORDER BY "lineageId" LIMIT $4`,
    [after, zoned, dueBy, limit],
  )
}

export async function findExistingLineages(sql: Sql, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return []
  const rows = await sql.query<Lineage>('SELECT "lineageId" FROM "Lineage" WHERE "lineageId" = ANY($1)', [ids])
  return rows.map(({ lineageId }) => lineageId)
}

/** Null when nothing is scheduled, or the scheduler is suspended. */
export async function earliestDueAt(sql: Sql): Promise<Date | null> {
  const rows = await sql.query<{ dueAt: Date }>(
    `SELECT "dueAt" FROM "Lineage" WHERE "dueAt" IS NOT NULL AND NOT (SELECT suspended FROM "Cluster" WHERE id = 1)
     ORDER BY "dueAt" LIMIT 1`,
  )
  return rows[0]?.dueAt ?? null
}

export interface Herd {
  dueAt: Date
  size: number
}

/** The first instant in (after, until] at which at least `minSize` jobs are due. */
export async function nextHerd(sql: Sql, after: Date, until: Date, minSize: number): Promise<Herd | undefined> {
  const herds = await sql.query<Herd>(
    `SELECT "dueAt", count(*)::int AS size FROM "Lineage" WHERE "dueAt" > $1 AND "dueAt" <= $2
     GROUP BY "dueAt" HAVING count(*) >= $3 ORDER BY "dueAt" LIMIT 1`,
    [after, until, minSize],
  )
  return herds[0]
}

/** Whose set of dedupe keys: an agent's, or that of the people of a tenant or of the service. */
export type KeyOwner = Pick<JobVersion, 'tenantId' | 'ownerId'>

const keysOf = ({ tenantId, ownerId }: KeyOwner, params: Params) =>
  `${ownedBy(tenantId, params, 'j."tenantId"')} AND j."ownerId" = ${params.add(ownerId)}`

export async function findLiveJobsByKey(sql: Sql, owner: KeyOwner, keys: string[]): Promise<Job[]> {
  if (keys.length === 0) return []
  const params = new Params()
  return sql.query(
    `SELECT ${JOB_COLUMNS} FROM ${JOBS}
     WHERE ${keysOf(owner, params)} AND j."dedupeKey" = ANY(${params.add(keys)}) AND j."endedAt" IS NULL`,
    params.values,
  )
}

export async function findNewestJobByKey(sql: Sql, owner: KeyOwner, key: string): Promise<Job | undefined> {
  const params = new Params()
  const jobs = await sql.query<Job>(
    `SELECT ${JOB_COLUMNS} FROM ${JOBS} WHERE ${keysOf(owner, params)} AND j."dedupeKey" = ${params.add(key)}
       AND j."replacedById" IS NULL ORDER BY j.id DESC LIMIT 1`,
    params.values,
  )
  return jobs[0]
}

export async function countLiveJobs(sql: Sql, agentId: string): Promise<number> {
  const text = `SELECT count(*)::int FROM "CronJob" WHERE "ownerId" = $1 AND "ownerId" <> '' AND "endedAt" IS NULL`
  return only(await sql.query<{ count: number }>(text, [agentId])).count
}
