import { readFile } from 'node:fs/promises'
import type { Sql } from '../../src/db/db.ts'
import type { Site } from '../rig/site.ts'
import type { Evidence, Stored, Witnessed } from './evidence.ts'

async function readStored(sql: Sql): Promise<Stored> {
  return {
    jobs: await sql.query('SELECT id, name, state, "replacedById" FROM "CronJob"'),
    confirmations: await sql.query('SELECT id, status, "cronJobId" FROM "Confirmation"'),
    auditEntries: await sql.query('SELECT "lineageId", action FROM "AuditEntry"'),
    fires: await sql.query(
      `SELECT f.id, f."lineageId", (extract(epoch FROM "scheduledFor") * 1000)::float8 AS "scheduledFor", manual,
         "backfillId", "missedOccurrences", status, "resultStatus", result, "targetKind", "targetRef",
         attempts, (policy->>'maxAttempts')::int AS "maxAttempts", policy->>'overlap' AS overlap, policy->>'missed' AS missed
       FROM "Fire" f LEFT JOIN "CronJob" j ON j.id = "cronJobId"`,
    ),
    backfills: await sql.query(
      `SELECT id, status, (extract(epoch FROM "from") * 1000)::float8 AS "from", succeeded,
         (extract(epoch FROM until) * 1000)::float8 AS until, succeeded + failed + skipped AS counted FROM "Backfill"`,
    ),
    runs: await sql.query(`SELECT id, "fireId", status, (SELECT json_agg(s ORDER BY number) FROM "Step" s WHERE "runId" = r.id) AS steps
       FROM "WorkflowRun" r`),
    messages: await sql.query('SELECT id, "fireId" FROM "Message"'),
    notifications: await sql.query('SELECT id, kind, "fireId" FROM "Notification"'),
    tasks: await sql.query('SELECT id FROM "Task"'),
    feed: await sql.query(
      `SELECT event->>0 AS kind, event->>1 AS id, 'e' || e.position || '.' || (number - 1) AS cursor
       FROM "Event" e, json_array_elements(events::json) WITH ORDINALITY AS page(event, number)
       ORDER BY e.position, number`,
    ),
  }
}

/** Call once the nodes have stopped. */
export async function collectEvidence(site: Site, witnessed: Witnessed): Promise<Evidence> {
  const lines = (await readFile(site.actionLog, 'utf8')).split('\n').filter(Boolean)
  return {
    ...witnessed,
    ...(await site.withSql(readStored)),
    requests: site.receiver.requests,
    actionRuns: lines.map((line) => JSON.parse(line)),
    failures: [...site.failures, ...site.nodes.flatMap(({ deaths }) => deaths)],
  }
}
