// Writes what a change has decided about incidents, and hands them and its notifications to the channels that want them.
import type { Changes, Routed } from '../../domain/changes.ts'
import type { Writes } from '../writes.ts'

/** Joins each row `r` to its owner's channels `c` with its labels. Two joins, so that each can use an index. */
function forChannels(writes: Writes, rows: Routed[], statement: (joined: string) => string): void {
  const owners: [Routed[], string][] = [
    [rows.filter(({ tenantId }) => !tenantId), 'c."tenantId" IS NULL'],
    [rows.filter(({ tenantId }) => tenantId), 'c."tenantId" = r."tenantId"'],
  ]
  for (const [owned, isOwn] of owners) {
    if (owned.length === 0) continue
    writes.add((param) =>
      statement(`json_to_recordset(${param(JSON.stringify(owned))})
        r(id text, kind text, "lineageId" text, "tenantId" text, labels text[], "inIncident" boolean)
        JOIN "Channel" c ON ${isOwn} AND r.labels @> c.labels`),
    )
  }
}

/** The mutes `m` that hold for a job, given as an alias with its `lineageId`, `tenantId` and `labels`. */
export const mutesOf = (job: string, now: string): string =>
  `"Mute" m WHERE m.until > ${now} AND (m."lineageId" = ${job}."lineageId"
    OR m.label = ANY(${job}.labels) AND m."tenantId" IS NOT DISTINCT FROM ${job}."tenantId")`

const WANTS_KIND = `CASE WHEN c.kinds = '{}' THEN c.format = 'JSON' OR r.kind <> 'SKIP' ELSE r.kind = ANY(c.kinds) END`

export function writeAlerts(writes: Writes, changes: Changes): void {
  forChannels(
    writes,
    changes.notified,
    (joined) => `INSERT INTO "PendingPush" SELECT c.id, r.id FROM ${joined} WHERE ${WANTS_KIND}
      AND (c.format = 'JSON' OR c.format <> 'PAGERDUTY' AND NOT r."inIncident"
        AND NOT EXISTS (SELECT FROM ${mutesOf('r', 'cronfire_now()')}))`,
  )
  writes.insert('Incident', [...changes.openedIncidents.values()])
  if (changes.changedIncidents.size > 0) {
    // A row keeps the columns that its change does not name.
    const columns =
      'kind, "cronJobId", "fireId", cause, hint, losses, "endsAt", ending, "acknowledgedAt", "acknowledgedById"'
    writes.add(
      (param) => `UPDATE "Incident" t SET (${columns}) = (SELECT ${columns} FROM json_populate_record(t, r.value))
        FROM json_each(${param(JSON.stringify(Object.fromEntries(changes.changedIncidents)))}) r WHERE t.id = r.key`,
    )
  }
  forChannels(
    writes,
    [...changes.raisedIncidents.values()],
    (joined) => `INSERT INTO "Notice" (id, "incidentId", "channelId", "tenantId", "dueAt")
      SELECT r.id || c.id, r.id, c.id, r."tenantId", cronfire_now() FROM ${joined}
      WHERE c.format <> 'JSON' AND ${WANTS_KIND} ON CONFLICT DO NOTHING`,
  )
  if (changes.stirredIncidents.size > 0) {
    writes.add(
      (param) => `UPDATE "Notice" SET "dueAt" = least("dueAt", r.value::timestamptz)
        FROM json_each_text(${param(JSON.stringify(Object.fromEntries(changes.stirredIncidents)))}) r
        WHERE "incidentId" = r.key`,
    )
  }
}
