import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { Incident, Mute } from '../../domain/model.ts'
import { mutesOf } from './routing.ts'

export async function acknowledgeIncident(tx: Transaction, id: string, principalId: string): Promise<Incident> {
  const text = 'UPDATE "Incident" SET "acknowledgedAt" = $2, "acknowledgedById" = $3 WHERE id = $1 RETURNING *'
  return only(await tx.query<Incident>(text, [id, tx.now, principalId]))
}

/** What is muted already keeps its id. */
export async function upsertMute(tx: Transaction, mute: Omit<Mute, 'subject'>): Promise<Mute> {
  const { id, lineageId, label, tenantId, until, reason, createdById } = mute
  const rows = await tx.query<Mute>(
    `INSERT INTO "Mute" (id, subject, "lineageId", label, "tenantId", until, reason, "createdById")
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
     ON CONFLICT (subject) DO UPDATE
       SET (until, reason, "createdById") = (excluded.until, excluded.reason, excluded."createdById")
     RETURNING *`,
    [id, lineageId ?? `${tenantId ?? ''} ${label}`, lineageId, label, tenantId, until, reason, createdById],
  )
  return only(rows)
}

export async function deleteMute(tx: Transaction, id: string): Promise<Mute | undefined> {
  return (await tx.query<Mute>('DELETE FROM "Mute" WHERE id = $1 RETURNING *', [id]))[0]
}

/** For each lineage, the mute that holds longest. */
export function findMutesOfLineages(sql: Sql, lineageIds: readonly string[]): Promise<(Mute & { of: string })[]> {
  return sql.query(
    `SELECT mute.*, l."lineageId" AS of FROM "Lineage" l JOIN "CronJob" j ON j.id = l."currentJobId",
       LATERAL (SELECT * FROM ${mutesOf('j', 'cronfire_now()')} ORDER BY until DESC LIMIT 1) mute
     WHERE l."lineageId" = ANY($1)`,
    [lineageIds],
  )
}
