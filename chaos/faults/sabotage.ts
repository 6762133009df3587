import type { Guarantee } from '../audit/audit.ts'
import { ERASED_PREFIX } from '../audit/evidence.ts'
import type { PostgresSite } from '../rig/site.ts'
import { waitFor } from '../wait.ts'

const someFire = (condition: string) =>
  `SELECT f.id FROM "Fire" f JOIN "CronJob" j ON j.id = f."cronJobId" WHERE ${condition} ORDER BY f.id DESC LIMIT 1`

const tenant = (key: string) => `(SELECT id FROM "Tenant" WHERE key = '${key}')`

/** For each guarantee, a statement that breaks it behind the nodes' backs. */
const statements: Partial<Record<Guarantee, string>> = {
  // Forgets an approval.
  mutations: `UPDATE "Confirmation" SET status = 'PENDING' WHERE status = 'APPROVED' RETURNING id`,
  // Passes over an occurrence.
  occurrences: `UPDATE "Lineage" l SET "nextFireAt" = "nextFireAt" + '7 s', "dueAt" = "dueAt" + '7 s'
    FROM "CronJob" j WHERE j.id = l."lineageId" AND j.name = 'message every 7 s' RETURNING j.id`,
  // Loses a delivery under way.
  endings: `DELETE FROM "Task"
    WHERE id = (${someFire(`f.status = 'RUNNING' AND j.policy->>'overlap' = 'ALLOW'`)}) RETURNING id`,
  // Rewrites a result.
  results: `UPDATE "Fire" SET "resultStatus" = 'PARTIAL', result = '{"status":"PARTIAL","source":"SYSTEM"}'
    WHERE id = (${someFire(`f."resultStatus" = 'SUCCESS' AND j."targetKind" = 'WEBHOOK'`)}) RETURNING id`,
  // Gives a webhook another id between two tries.
  webhooks: `UPDATE "Fire" f SET "deliveryId" = f.id || '_other' FROM "Task" o
    WHERE o.id = f.id AND f."lastError" IS NOT NULL AND f."deliveryId" IS NULL AND o.state = 'READY'
      AND coalesce(o."giveUpAt", 'infinity') > o."dueAt" + '3 s' RETURNING f.id`,
  // Frees a running unsafe action for anyone to claim.
  actions: `UPDATE "Task" SET state = 'READY', "leasedTo" = NULL WHERE state = 'SENDING' AND lane LIKE '%unsafe' RETURNING id`,
  // Forgets a try.
  tries: `DELETE FROM "Try" WHERE number = 1 AND "fireId" IN (SELECT id FROM "Fire" WHERE attempts > 1) RETURNING "fireId"`,
  // Lets the pool's line start without places.
  pools: `UPDATE "Task" SET state = 'READY' WHERE state = 'WAITING' AND line = '/narrow' AND "agentId" IS NULL RETURNING id`,
  // Loses a piece of a log.
  commands: `DELETE FROM "LogChunk" WHERE ctid = (SELECT ctid FROM "LogChunk" WHERE text LIKE '%é%' LIMIT 1) RETURNING position`,
  // Makes a step that ran one that had no reason to.
  graphs: `UPDATE "Step" SET "when" = 'FAILED' WHERE name = 'join' AND result->>'status' = 'SUCCESS' RETURNING id`,
  // Replays a page of the feed.
  events: `INSERT INTO "Event" (id, at, events)
    SELECT id || '_again', at, events FROM "Event" WHERE events LIKE '%"RUNNING",null%' ORDER BY id DESC LIMIT 1 RETURNING id`,
  // Tells of a loss twice.
  notifications: `INSERT INTO "Notification" (id, kind, "cronJobId", "lineageId", "fireId", summary, "createdAt")
    SELECT id || '_again', kind, "cronJobId", "lineageId", "fireId", summary, "createdAt"
    FROM "Notification" WHERE kind = 'LOSS' ORDER BY id DESC LIMIT 1 RETURNING id`,
  // Forgets that a channel has been told.
  incidents: `UPDATE "Notice" SET "toldAt" = NULL, "dueAt" = cronfire_now() WHERE "toldAt" IS NOT NULL RETURNING id`,
  // Hands one tenant's message to another.
  tenants: `UPDATE "Message" SET "tenantId" = ${tenant('bob')}
    WHERE id = (SELECT max(id) FROM "Message" WHERE "tenantId" = ${tenant('ada')}) RETURNING id`,
  // Stores an answer twice.
  replies: `INSERT INTO "Message" (id, "conversationId", text, "fireId", "lineageId", "createdAt", "tenantId")
    SELECT id || '_again', "conversationId", text, "fireId", "lineageId", "createdAt", "tenantId" FROM "Message"
    WHERE text <> 'tick' AND "tenantId" = ${tenant('ada')} ORDER BY id DESC LIMIT 1 RETURNING id`,
  // Keeps a tenant's key where erasure does not look.
  erasure: `UPDATE "Principal" SET name = key FROM "Tenant" WHERE shared AND key LIKE '${ERASED_PREFIX}%' RETURNING key`,
}

/** Several, since a fault may undo one: a freed action's node may be killed before it starts, say. */
const HITS = 4

export const breakable = Object.keys(statements)

export async function sabotage(site: PostgresSite, guarantee: string): Promise<void> {
  const statement = statements[guarantee as Guarantee] ?? ''
  let hits = 0
  const hitEnough = async () => {
    const rows = await site.withSql((sql) => sql.query(statement)).catch(() => [])
    hits += Math.min(rows.length, 1)
    return hits >= HITS
  }
  await waitFor(`a chance to break ${guarantee}`, hitEnough, 300)
}
