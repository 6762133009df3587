import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { Cluster, Outage } from '../../domain/model.ts'
import { ownedBy } from '../scope.ts'
import { Params } from '../tables.ts'
import { OUTAGE_AFTER_MS } from './nodes.ts'

export async function createCluster(sql: Sql, signingSecret: string): Promise<void> {
  await sql.query(
    `INSERT INTO "Cluster" (id, "feedHead", "feedFloor", suspended, "signingSecret", outages)
     VALUES (1, 0, 0, false, $1, '[]') ON CONFLICT DO NOTHING`,
    [signingSecret],
  )
}

/** The key of the secret URLs, which is `fresh` at the first start and never changes. */
export async function ensureUrlKey(sql: Sql, fresh: string): Promise<string> {
  const text = 'UPDATE "Cluster" SET "urlKey" = coalesce("urlKey", $1) RETURNING "urlKey"'
  return only(await sql.query<{ urlKey: string }>(text, [fresh])).urlKey
}

export const readCluster = async (sql: Sql): Promise<Cluster> =>
  only(await sql.query<Cluster>('SELECT * FROM "Cluster" WHERE id = 1'))

/** The spans in which no API was up, with the one that goes on now, if any. */
export async function readOutages(tx: Transaction): Promise<Outage[]> {
  const { outages, apiSeenAt } = await readCluster(tx)
  return apiSeenAt && +tx.now - +apiSeenAt > OUTAGE_AFTER_MS ? [...outages, [+apiSeenAt, +tx.now]] : outages
}

export async function setFirstAdmin(tx: Transaction, id: string): Promise<void> {
  await tx.query('UPDATE "Cluster" SET "firstAdminId" = $1 WHERE id = 1', [id])
}

export async function setSuspended(tx: Transaction, suspended: boolean): Promise<void> {
  await tx.query('UPDATE "Cluster" SET suspended = $1 WHERE id = 1', [suspended])
}

export async function setTzdataVersion(sql: Sql, version: string): Promise<void> {
  await sql.query('UPDATE "Cluster" SET "tzdataVersion" = $1', [version])
}

export async function rotateSigningSecret(sql: Sql, tenantId: string | null, secret: string): Promise<void> {
  await sql.query(
    `UPDATE "${tenantId ? 'Tenant' : 'Cluster'}"
     SET "previousSecret" = "signingSecret", "signingSecret" = $1, "secretRotatedAt" = cronfire_now() WHERE id = $2`,
    [secret, tenantId ?? 1],
  )
}

export interface SchedulerState {
  alive: boolean
  suspended: boolean
  lastTickAt: Date | null
  nodes: number
}

export async function readSchedulerState(sql: Sql): Promise<SchedulerState> {
  const recently = `cronfire_now() - interval '15 seconds'`
  const rows = await sql.query<SchedulerState>(
    `SELECT suspended, "lastTickAt",
       coalesce("lastTickAt" > ${recently}, false) AND EXISTS (SELECT FROM "Node" WHERE schedules) AS alive,
       (SELECT count(*)::int FROM "Node") AS nodes
     FROM "Cluster"`,
  )
  return only(rows)
}

/** A digest of what admins manage in a tenant or the service. It follows what the API shows of principals, channels and the signing secret. */
export async function readAdminDigest(sql: Sql, tenantId: string | null): Promise<string> {
  const params = new Params()
  const isOwn = ownedBy(tenantId, params)
  const rows = await sql.query<{ digest: string }>(
    `SELECT encode(sha256(convert_to(concat(
       (SELECT array_agg((id, name, role, "maxLiveJobs", "maxFiresPerHour", "allowedTargets", "revokedAt", shared) ORDER BY id)
        FROM "Principal" WHERE ${isOwn}),
       (SELECT array_agg(channel ORDER BY id) FROM "Channel" channel WHERE ${isOwn}),
       "secretRotatedAt"), 'UTF8')), 'hex') AS digest
     FROM ${tenantId ? '"Tenant" WHERE id = $1' : '"Cluster"'}`,
    params.values,
  )
  return rows[0]?.digest ?? ''
}

export async function isSuspended(sql: Sql): Promise<boolean> {
  return only(await sql.query<{ suspended: boolean }>('SELECT suspended FROM "Cluster" WHERE id = 1')).suspended
}
