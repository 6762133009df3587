import { readFile } from 'node:fs/promises'
import type { Sql } from '../../src/db/db.ts'
import type { Site } from '../rig/site.ts'
import { ERASED_PREFIX, type ErasedTenant, type Evidence, type Stored, type Witnessed } from './evidence.ts'
import { withoutErased } from './tenants.ts'

/** For a row whose tenant has no key any more, its id. */
const tenantOf = (row: string) =>
  `coalesce((SELECT key FROM "Tenant" WHERE id = ${row}."tenantId"), ${row}."tenantId") AS tenant`

/** Reads every row of every table as text, so that no column can be forgotten. */
async function findTraces(sql: Sql, erased: ErasedTenant[]): Promise<Stored['traces']> {
  const tables = await sql.query<{ name: string }>(
    'SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema',
  )
  const searches = tables.map(
    ({ name }) => `SELECT DISTINCT '${name}' AS "table", found[1] AS trace
      FROM "${name}" t, regexp_matches(t::text, $1, 'g') found WHERE found[1] IN (SELECT unnest($2::text[]))`,
  )
  const pattern = `(?:ten|usr|job)_[0-9A-Z]{26}|${ERASED_PREFIX}[0-9]+`
  return sql.query(searches.join(' UNION ALL '), [pattern, erased.flatMap(({ key, ids }) => [key, ...ids])])
}

async function readStored(sql: Sql, { tenancy: { erased }, commands }: Witnessed): Promise<Stored> {
  return {
    jobs: await sql.query('SELECT id, name, state, "replacedById" FROM "CronJob"'),
    confirmations: await sql.query('SELECT id, status, "cronJobId" FROM "Confirmation"'),
    auditEntries: await sql.query('SELECT "lineageId", action FROM "AuditEntry"'),
    fires: await sql.query(
      `SELECT f.id, f."lineageId", (extract(epoch FROM "scheduledFor") * 1000)::float8 AS "scheduledFor", manual, "retryOfId",
         (extract(epoch FROM f."createdAt") * 1000)::float8 AS "createdAt", "backfillId", "missedOccurrences", status, "resultStatus", result, "targetKind", "targetRef",
         attempts, (policy->>'maxAttempts')::int AS "maxAttempts", policy->>'overlap' AS overlap, policy->>'missed' AS missed,
         ${tenantOf('f')}, target->>'replyTo' AS "replyTo", "messageId", "lateResult"->>'status' AS "lateStatus", "lateResult"
       FROM "Fire" f LEFT JOIN "CronJob" j ON j.id = "cronJobId"`,
    ),
    backfills: await sql.query(
      `SELECT id, status, (extract(epoch FROM "from") * 1000)::float8 AS "from", succeeded,
         (extract(epoch FROM until) * 1000)::float8 AS until, succeeded + failed + skipped AS counted FROM "Backfill"`,
    ),
    runs: await sql.query(`SELECT id, "fireId", status, (SELECT json_agg(s ORDER BY number) FROM "Step" s WHERE "runId" = r.id) AS steps
       FROM "WorkflowRun" r`),
    messages: await sql.query(
      `SELECT id, "fireId", "lineageId", "conversationId", text, ${tenantOf('m')} FROM "Message" m`,
    ),
    notifications: await sql.query('SELECT id, kind, "fireId" FROM "Notification"'),
    logChunks: await sql.query('SELECT "fireId", text FROM "LogChunk" WHERE "lineageId" = $1 ORDER BY position', [
      commands.lineageId,
    ]),
    tasks: await sql.query('SELECT id FROM "Task"'),
    tries: await sql.query(`SELECT concat_ws('_', "fireId", nullif(step, 0)) AS id, number FROM "Try" ORDER BY number`),
    feed: await sql.query(
      `SELECT event->>0 AS kind, event->>1 AS id, event->>2 AS "lineageId", 'e' || e.position || '.' || (number - 1) AS cursor
       FROM "Event" e, json_array_elements(events::json) WITH ORDINALITY AS page(event, number)
       ORDER BY e.position, number`,
    ),
    traces: await findTraces(sql, erased),
  }
}

/** Call once the nodes have stopped. */
export async function collectEvidence(site: Site, witnessed: Witnessed): Promise<Evidence> {
  const lines = (await readFile(site.actionLog, 'utf8')).split('\n').filter(Boolean)
  const stored = await site.withSql((sql) => readStored(sql, witnessed))
  return {
    ...withoutErased(witnessed, stored.feed),
    ...stored,
    requests: site.receiver.requests,
    actionRuns: lines.map((line) => JSON.parse(line)),
    failures: [...site.failures, ...site.runner.deaths, ...site.nodes.flatMap(({ deaths }) => deaths)],
  }
}
