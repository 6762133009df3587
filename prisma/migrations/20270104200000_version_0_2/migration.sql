-- From the tables of 0.1.0 to those of 0.2.0. A null "tenantId" stands for the service, which owns all that exists,
-- so the long tables gain columns without a row being rewritten.

CREATE TYPE "TaskKind" AS ENUM ('FIRE', 'STEP', 'PUSH');
CREATE TYPE "TaskState" AS ENUM ('HELD', 'READY', 'SENDING', 'OFFERED', 'CLAIMED', 'WAITING', 'AWAITED');
CREATE TYPE "LateRun" AS ENUM ('RUNNING', 'ENDED');
CREATE TYPE "StepCondition" AS ENUM ('SUCCEEDED', 'FAILED', 'ALWAYS');
CREATE TYPE "FilePause" AS ENUM ('OWN', 'OVERRULED');
CREATE TYPE "BackfillStatus" AS ENUM ('RUNNING', 'COMPLETED', 'STOPPED');
CREATE TYPE "IncidentEnding" AS ENUM ('RECOVERED', 'PAUSED', 'RESUMED', 'CANCELLED', 'ENDED');

-- PostgreSQL lets nothing use these values before this transaction has committed.
ALTER TYPE "AuditAction" ADD VALUE 'SKIP';
ALTER TYPE "AuditAction" ADD VALUE 'CALENDAR';
ALTER TYPE "AuditAction" ADD VALUE 'STOP_BACKFILL';
ALTER TYPE "ChannelFormat" ADD VALUE 'EMAIL';
ALTER TYPE "ChannelFormat" ADD VALUE 'PAGERDUTY';
ALTER TYPE "ConfirmationAction" ADD VALUE 'BACKFILL';
ALTER TYPE "ConfirmationAction" ADD VALUE 'RESUME_WORKFLOW_RUN';
ALTER TYPE "NotificationKind" ADD VALUE 'OVERRUN';

-- The outbox's entries become tasks, with a named kind and state. Most of what follows asks which work is open.

DROP INDEX "Outbox_due", "Outbox_owned", "Outbox_unclaimed", "Outbox_claimed";
ALTER TABLE "Outbox" RENAME TO "Task";
ALTER TABLE "Task" RENAME CONSTRAINT "Outbox_pkey" TO "Task_pkey";
ALTER INDEX "Outbox_lineageId_id_idx" RENAME TO "Task_lineageId_id_idx";
ALTER INDEX "Outbox_check" RENAME TO "Task_check";
ALTER TABLE "Task" RENAME COLUMN "ownerId" TO "leasedTo";
ALTER TABLE "Task"
  ADD COLUMN "kind" "TaskKind",
  ADD COLUMN "state" "TaskState",
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "owed" INTEGER,
  ADD COLUMN "owedFrom" TIMESTAMPTZ(3),
  ADD COLUMN "backfillId" TEXT COLLATE "C",
  ADD COLUMN "target" JSON,
  ADD COLUMN "line" TEXT COLLATE "C",
  ADD COLUMN "placedUntil" TIMESTAMPTZ(3);

UPDATE "Task" SET
  kind = (CASE WHEN "fireId" IS NULL THEN 'PUSH' WHEN id = "fireId" THEN 'FIRE' ELSE 'STEP' END)::"TaskKind",
  state = (CASE
    WHEN held THEN 'HELD' WHEN "leasedTo" IS NOT NULL THEN 'SENDING' WHEN "workerName" IS NOT NULL THEN 'CLAIMED'
    WHEN "agentId" IS NOT NULL THEN 'OFFERED' ELSE 'READY' END)::"TaskState",
  "leasedTo" = coalesce("leasedTo", "workerName");

-- The deadlines of claims follow other rules now, so each is worked out again at once.
UPDATE "Task" SET "checkAt" = least("checkAt", cronfire_now()) WHERE "checkAt" IS NOT NULL;

-- A waiting push was written in one format only.
UPDATE "Task"
SET push = (push::jsonb || jsonb_build_object('bodies', jsonb_build_object('JSON', push->'body', 'SLACK', push->'body')))::json
WHERE push IS NOT NULL;

-- Agents and commands had one try, whatever their policy said. Those with the old default keep to that, as their jobs do.
UPDATE "Task" SET "maxAttempts" = 1 WHERE lane IN ('AGENT', 'COMMAND') AND "maxAttempts" = 15;

ALTER TABLE "Task"
  ALTER COLUMN "kind" SET NOT NULL,
  ALTER COLUMN "state" SET NOT NULL,
  DROP COLUMN "held",
  DROP COLUMN "workerName";

CREATE INDEX "Task_ready" ON "Task"("dueAt") WHERE (state = 'READY'::"TaskState");
CREATE INDEX "Task_sending" ON "Task"("leasedTo") WHERE (state = 'SENDING'::"TaskState");
CREATE INDEX "Task_offered" ON "Task"("agentId", "lane", "tenantId", "createdAt", "id") WHERE (state = 'OFFERED'::"TaskState");
CREATE INDEX "Task_claimed" ON "Task"("agentId", "leasedTo") WHERE (state = 'CLAIMED'::"TaskState");
CREATE INDEX "Task_tenant" ON "Task"("state", "tenantId") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "Task_line" ON "Task"("state", "line", "dueAt", "id") WHERE (line IS NOT NULL);
CREATE INDEX "Task_placed" ON "Task"("placedUntil") WHERE ("placedUntil" IS NOT NULL);

-- Jobs

ALTER TABLE "CronJob"
  ADD COLUMN "scheduledById" TEXT COLLATE "C",
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "except" JSONB,
  ADD COLUMN "description" TEXT COLLATE "C",
  ADD COLUMN "templates" BOOLEAN NOT NULL DEFAULT false;

-- An agent that last set the schedule of another's job answers for its fires.
UPDATE "CronJob" j SET "scheduledById" = last."changedById"
FROM (
  SELECT DISTINCT ON ("lineageId") "lineageId", "changedById" FROM "CronJob" WHERE 'schedule' = ANY("changedFields")
  ORDER BY "lineageId", id DESC) last
JOIN "Principal" author ON author.id = last."changedById" AND author.role = 'AGENT'
WHERE j."lineageId" = last."lineageId" AND j."endedAt" IS NULL AND j."ownerId" <> author.id;

-- A start that nobody gave lay exactly one interval after the making of some version. Updates and copies kept it.
UPDATE "CronJob" SET schedule = (schedule::jsonb || '{"isStartDefault": true}')::json
WHERE schedule->>'kind' = 'interval' AND (schedule->>'startAt', schedule->>'everySeconds') IN (
  SELECT schedule->>'startAt', schedule->>'everySeconds' FROM "CronJob"
  WHERE (schedule->>'startAt')::numeric = (extract(epoch FROM "createdAt") + (schedule->>'everySeconds')::numeric) * 1000
);

-- The old default of 15 tries would now make agents and commands run again.
UPDATE "CronJob" SET policy = (policy::jsonb || '{"maxAttempts": 1}')::json
WHERE "targetKind" IN ('AGENT', 'COMMAND') AND policy->>'maxAttempts' = '15';

DROP INDEX "CronJob_live_key";
CREATE INDEX "CronJob_tenant" ON "CronJob"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "CronJob_live_tenant" ON "CronJob"("tenantId") WHERE ("endedAt" IS NULL) AND ("tenantId" IS NOT NULL);
CREATE UNIQUE INDEX "CronJob_live_key" ON "CronJob"("ownerId", "dedupeKey") WHERE ("endedAt" IS NULL) AND ("dedupeKey" IS NOT NULL) AND ("tenantId" IS NULL);
CREATE UNIQUE INDEX "CronJob_live_tenant_key" ON "CronJob"("tenantId", "ownerId", "dedupeKey") WHERE ("endedAt" IS NULL) AND ("dedupeKey" IS NOT NULL) AND ("tenantId" IS NOT NULL);
CREATE INDEX "CronJob_live_except" ON "CronJob" USING GIN ("except" jsonb_path_ops) WHERE ("except" IS NOT NULL) AND ("endedAt" IS NULL);

-- Fires

ALTER TABLE "Fire"
  ADD COLUMN "fingerprint" TEXT COLLATE "C",
  ADD COLUMN "lateRun" "LateRun",
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "backfillId" TEXT COLLATE "C",
  ADD COLUMN "retriedAt" TIMESTAMPTZ(3),
  ADD COLUMN "calls" JSON;

-- The fire keeps the fingerprint of the process that claimed it, as it outlasts its task.
UPDATE "Fire" f SET fingerprint = t.fingerprint FROM "Task" t WHERE f.id = t."fireId" AND t.fingerprint IS NOT NULL;

CREATE INDEX "Fire_tenant" ON "Fire"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "Fire_rid" ON "Fire"("lineageId", (calls->>'rid')) WHERE (calls->>'rid' IS NOT NULL);

CREATE TABLE "Try" (
  "fireId" TEXT COLLATE "C" NOT NULL,
  "step" INTEGER NOT NULL,
  "number" INTEGER NOT NULL,
  "startedAt" TIMESTAMPTZ(3) NOT NULL,
  "finishedAt" TIMESTAMPTZ(3) NOT NULL,
  "result" JSON NOT NULL,
  "claimHash" TEXT COLLATE "C",
  "tenantId" TEXT COLLATE "C",
  CONSTRAINT "Try_pkey" PRIMARY KEY ("fireId","step","number")
);
CREATE INDEX "Try_tenant" ON "Try"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- Confirmations

ALTER TABLE "Confirmation"
  ADD COLUMN "obstacle" TEXT COLLATE "C",
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "backfill" JSON;

-- A request for a version that has since been replaced cannot be approved, and says so.
UPDATE "Confirmation" c SET obstacle = 'The job has changed since this was requested.' FROM "CronJob" j
WHERE j.id = c."cronJobId" AND c.status = 'PENDING' AND c."expiresAt" > cronfire_now()
  AND c.action IN ('CANCEL', 'RUN_NOW') AND j.version <> c."expectedVersion";

CREATE INDEX "Confirmation_tenant" ON "Confirmation"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);

-- Lineages

ALTER TABLE "Lineage"
  ADD COLUMN "openManualFires" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "openLateRuns" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "blockedOccurrences" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "troubledFireId" TEXT COLLATE "C",
  ADD COLUMN "hasRequests" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "filePause" "FilePause",
  ADD COLUMN "lastFile" TEXT COLLATE "C",
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "noticeSeconds" SMALLINT NOT NULL DEFAULT 60,
  ADD COLUMN "plan" JSON,
  ADD COLUMN "resumeAt" TIMESTAMPTZ(3),
  ADD COLUMN "skips" JSON,
  ADD COLUMN "incident" JSON,
  ADD COLUMN "pingSeed" TEXT COLLATE "C";

-- A herd updates every row of a page at once. With room for them all, the updates stay on the page and log far less.
ALTER TABLE "Lineage" SET (fillfactor = 45);

UPDATE "Lineage" l SET "openManualFires" = open.fires
FROM (SELECT t."lineageId", count(*) AS fires FROM "Task" t JOIN "Fire" f ON f.id = t."fireId" WHERE f.manual GROUP BY 1) open
WHERE l."lineageId" = open."lineageId";

UPDATE "Lineage" SET "hasRequests" = true WHERE "lineageId" IN (SELECT "lineageId" FROM "Confirmation" WHERE status = 'PENDING');

DROP INDEX "Lineage_due", "Lineage_failing";
CREATE INDEX "Lineage_failing" ON "Lineage"("currentJobId") WHERE (failing OR ("troubledFireId" IS NOT NULL));
CREATE INDEX "Lineage_due" ON "Lineage"("dueAt", "noticeSeconds" DESC) WHERE ("dueAt" IS NOT NULL);
CREATE UNIQUE INDEX "Lineage_ping" ON "Lineage"("pingSeed") WHERE ("pingSeed" IS NOT NULL);

-- Workflows. A run's steps become rows, each after the one before it.

CREATE TABLE "Step" (
  "id" TEXT COLLATE "C" NOT NULL,
  "runId" TEXT COLLATE "C" NOT NULL,
  "number" INTEGER NOT NULL,
  "name" TEXT COLLATE "C" NOT NULL,
  "after" TEXT[] COLLATE "C",
  "target" JSON NOT NULL,
  "isOpen" BOOLEAN NOT NULL,
  "attempts" INTEGER NOT NULL,
  "lastError" TEXT COLLATE "C",
  "result" JSON,
  "lateResult" JSON,
  "lateRun" "LateRun",
  "claimHash" TEXT COLLATE "C",
  "workerName" TEXT COLLATE "C",
  "fingerprint" TEXT COLLATE "C",
  "progressNote" TEXT COLLATE "C",
  "startedAt" TIMESTAMPTZ(3),
  "heartbeatAt" TIMESTAMPTZ(3),
  "progressAt" TIMESTAMPTZ(3),
  "finishedAt" TIMESTAMPTZ(3),
  "templates" BOOLEAN NOT NULL DEFAULT false,
  "keptFromId" TEXT COLLATE "C",
  "ownPolicy" JSON,
  "when" "StepCondition" NOT NULL DEFAULT 'SUCCEEDED',
  "retriedAt" TIMESTAMPTZ(3),
  "calls" JSON
);

INSERT INTO "Step"
  (id, "runId", number, name, after, target, "isOpen", attempts, "lastError", result, "startedAt", "finishedAt")
SELECT r."fireId" || '_' || s.number, r.id, s.number, s.name, s.after, s.target, false, s.attempts, s."lastError", s.result,
  to_timestamp(s."startedAt" / 1000), to_timestamp(s."finishedAt" / 1000)
FROM "WorkflowRun" r, LATERAL (
  SELECT *, array_remove(ARRAY[lag(name) OVER (ORDER BY number)], NULL) AS after
  FROM ROWS FROM (json_to_recordset(r.steps) AS (
    name text, target json, attempts int, "lastError" text, result json, "startedAt" float8, "finishedAt" float8))
  WITH ORDINALITY step(name, target, attempts, "lastError", result, "startedAt", "finishedAt", number)) s;

-- Indexes are built faster over the rows than kept up while they arrive.
ALTER TABLE "Step" ADD CONSTRAINT "Step_pkey" PRIMARY KEY ("id");
CREATE INDEX "Step_runId_idx" ON "Step"("runId");

UPDATE "Step" SET "isOpen" = true WHERE id IN (SELECT id FROM "Task" WHERE kind = 'STEP');

ALTER TABLE "WorkflowRun" DROP COLUMN "steps", ADD COLUMN "tenantId" TEXT COLLATE "C";
CREATE INDEX "WorkflowRun_tenant" ON "WorkflowRun"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);

ALTER TABLE "Workflow" ADD COLUMN "tenantId" TEXT COLLATE "C", ADD COLUMN "deletedAt" TIMESTAMPTZ(3);
DROP INDEX "Workflow_name_key";
CREATE UNIQUE INDEX "Workflow_name" ON "Workflow"("name") WHERE ("tenantId" IS NULL);
CREATE UNIQUE INDEX "Workflow_tenant" ON "Workflow"("tenantId", "name") WHERE ("tenantId" IS NOT NULL);

-- Principals and tenants

ALTER TABLE "Principal"
  ADD COLUMN "shared" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "subject" TEXT COLLATE "C",
  ALTER COLUMN "tokenHash" DROP NOT NULL;
CREATE INDEX "Principal_tenantId_id_idx" ON "Principal"("tenantId", "id");
CREATE INDEX "Principal_shared" ON "Principal"("id") WHERE (shared);
CREATE INDEX "Principal_subject_idx" ON "Principal"("subject");

ALTER TABLE "AuditEntry" ADD COLUMN "tenantId" TEXT COLLATE "C";
CREATE INDEX "AuditEntry_tenant" ON "AuditEntry"("tenantId") WHERE ("tenantId" IS NOT NULL);

ALTER TABLE "IdempotencyKey" ADD COLUMN "tenantId" TEXT COLLATE "C";
CREATE INDEX "IdempotencyKey_tenant" ON "IdempotencyKey"("tenantId") WHERE ("tenantId" IS NOT NULL);

ALTER TABLE "Message" ADD COLUMN "tenantId" TEXT COLLATE "C";
CREATE INDEX "Message_tenant" ON "Message"("tenantId", "conversationId", "id") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "Token" (
  "hash" TEXT COLLATE "C" NOT NULL,
  "principalId" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "expiresAt" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "Token_pkey" PRIMARY KEY ("hash")
);
CREATE INDEX "Token_tenantId_principalId_idx" ON "Token"("tenantId", "principalId");
CREATE INDEX "Token_expiresAt_idx" ON "Token"("expiresAt");

CREATE TABLE "Tenant" (
  "id" TEXT COLLATE "C" NOT NULL,
  "key" TEXT COLLATE "C",
  "quotas" JSONB NOT NULL,
  "recentFires" JSON NOT NULL,
  "signingSecret" TEXT COLLATE "C" NOT NULL,
  "previousSecret" TEXT COLLATE "C",
  "secretRotatedAt" TIMESTAMPTZ(3),
  "createdAt" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "Tenant_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "Tenant_key_key" ON "Tenant"("key");
CREATE INDEX "Tenant_deleted" ON "Tenant"("id") WHERE (key IS NULL);

CREATE TABLE "TenantDefaults" (
  "id" INTEGER NOT NULL,
  "quotas" JSONB NOT NULL,
  CONSTRAINT "TenantDefaults_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "Usage" (
  "id" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C" NOT NULL,
  "minute" TIMESTAMPTZ(3) NOT NULL,
  "outcome" TEXT COLLATE "C" NOT NULL,
  "fires" INTEGER NOT NULL,
  "runMs" DOUBLE PRECISION NOT NULL,
  CONSTRAINT "Usage_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Usage_tenantId_minute_idx" ON "Usage"("tenantId", "minute");
CREATE INDEX "Usage_minute_idx" ON "Usage"("minute");

-- Channels and incidents

ALTER TABLE "Channel"
  ADD COLUMN "tenantId" TEXT COLLATE "C",
  ADD COLUMN "kinds" TEXT[] COLLATE "C" DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "labels" TEXT[] COLLATE "C" DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "secret" TEXT COLLATE "C";
DROP INDEX "Channel_name_key";
CREATE UNIQUE INDEX "Channel_name" ON "Channel"("name") WHERE ("tenantId" IS NULL);
CREATE UNIQUE INDEX "Channel_tenant" ON "Channel"("tenantId", "name") WHERE ("tenantId" IS NOT NULL);

ALTER TABLE "Notification" ADD COLUMN "tenantId" TEXT COLLATE "C";
CREATE INDEX "Notification_tenant" ON "Notification"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "Incident" (
  "id" TEXT COLLATE "C" NOT NULL,
  "lineageId" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "kind" "NotificationKind" NOT NULL,
  "cronJobId" TEXT COLLATE "C" NOT NULL,
  "fireId" TEXT COLLATE "C",
  "cause" TEXT COLLATE "C" NOT NULL,
  "hint" TEXT COLLATE "C",
  "losses" INTEGER NOT NULL,
  "flapping" BOOLEAN NOT NULL,
  "openedAt" TIMESTAMPTZ(3) NOT NULL,
  "endsAt" TIMESTAMPTZ(3),
  "ending" "IncidentEnding",
  "acknowledgedAt" TIMESTAMPTZ(3),
  "acknowledgedById" TEXT COLLATE "C",
  CONSTRAINT "Incident_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Incident_lineageId_id_idx" ON "Incident"("lineageId", "id");
CREATE INDEX "Incident_endsAt_idx" ON "Incident"("endsAt");
CREATE INDEX "Incident_tenant" ON "Incident"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "Notice" (
  "id" TEXT COLLATE "C" NOT NULL,
  "incidentId" TEXT COLLATE "C" NOT NULL,
  "channelId" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "dueAt" TIMESTAMPTZ(3),
  "toldKind" "NotificationKind",
  "toldAt" TIMESTAMPTZ(3),
  "heldBack" BOOLEAN NOT NULL DEFAULT false,
  "pageKey" TEXT COLLATE "C",
  "acknowledged" BOOLEAN NOT NULL DEFAULT false,
  CONSTRAINT "Notice_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Notice_incidentId_idx" ON "Notice"("incidentId");
CREATE INDEX "Notice_dueAt_idx" ON "Notice"("dueAt");
CREATE INDEX "Notice_channelId_pageKey_idx" ON "Notice"("channelId", "pageKey");
CREATE INDEX "Notice_tenant" ON "Notice"("tenantId") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "Mute" (
  "id" TEXT COLLATE "C" NOT NULL,
  "subject" TEXT COLLATE "C" NOT NULL,
  "lineageId" TEXT COLLATE "C",
  "label" TEXT COLLATE "C",
  "tenantId" TEXT COLLATE "C",
  "until" TIMESTAMPTZ(3) NOT NULL,
  "reason" TEXT COLLATE "C",
  "createdById" TEXT COLLATE "C" NOT NULL,
  CONSTRAINT "Mute_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "Mute_subject_key" ON "Mute"("subject");
CREATE INDEX "Mute_lineageId_idx" ON "Mute"("lineageId");
CREATE INDEX "Mute_label_idx" ON "Mute"("label");
CREATE INDEX "Mute_tenant" ON "Mute"("tenantId") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "RunWatch" (
  "id" TEXT COLLATE "C" NOT NULL,
  "lineageId" TEXT COLLATE "C" NOT NULL,
  "dueAt" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "RunWatch_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "RunWatch_dueAt_idx" ON "RunWatch"("dueAt");

-- Calendars, backfills, pools and what a jobs file owns

CREATE TABLE "Calendar" (
  "id" TEXT COLLATE "C" NOT NULL,
  "name" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "key" TEXT COLLATE "C" NOT NULL,
  "blocks" JSON NOT NULL,
  "ics" TEXT COLLATE "C",
  "holidayData" TEXT COLLATE "C",
  "revision" INTEGER NOT NULL,
  "changedSince" TIMESTAMPTZ(3),
  "updatedAt" TIMESTAMPTZ(3) NOT NULL,
  "updatedById" TEXT COLLATE "C",
  CONSTRAINT "Calendar_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Calendar_changed" ON "Calendar"("changedSince") WHERE ("changedSince" IS NOT NULL);
CREATE UNIQUE INDEX "Calendar_name" ON "Calendar"("key") WHERE ("tenantId" IS NULL);
CREATE UNIQUE INDEX "Calendar_tenant" ON "Calendar"("tenantId", "key") WHERE ("tenantId" IS NOT NULL);
CREATE UNIQUE INDEX "Calendar_id_revision_key" ON "Calendar"("id", "revision");

CREATE TABLE "Backfill" (
  "id" TEXT COLLATE "C" NOT NULL,
  "cronJobId" TEXT COLLATE "C" NOT NULL,
  "lineageId" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "status" "BackfillStatus" NOT NULL,
  "from" TIMESTAMPTZ(3) NOT NULL,
  "until" TIMESTAMPTZ(3) NOT NULL,
  "concurrency" INTEGER NOT NULL,
  "rerun" BOOLEAN NOT NULL,
  "cursor" TIMESTAMPTZ(3) NOT NULL,
  "total" INTEGER NOT NULL,
  "succeeded" INTEGER NOT NULL,
  "failed" INTEGER NOT NULL,
  "skipped" INTEGER NOT NULL,
  "openFireIds" TEXT[] COLLATE "C",
  "note" TEXT COLLATE "C",
  "dueAt" TIMESTAMPTZ(3),
  "createdAt" TIMESTAMPTZ(3) NOT NULL,
  "finishedAt" TIMESTAMPTZ(3),
  CONSTRAINT "Backfill_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Backfill_lineageId_id_idx" ON "Backfill"("lineageId", "id");
CREATE INDEX "Backfill_due" ON "Backfill"("dueAt") WHERE ("dueAt" IS NOT NULL);
CREATE INDEX "Backfill_tenant" ON "Backfill"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "Pool" (
  "id" TEXT COLLATE "C" NOT NULL,
  "name" TEXT COLLATE "C" NOT NULL,
  "line" TEXT COLLATE "C" NOT NULL,
  "maxRunning" INTEGER,
  "maxPerSecond" DOUBLE PRECISION,
  "lastTurnMs" DOUBLE PRECISION,
  "tenantId" TEXT COLLATE "C",
  CONSTRAINT "Pool_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "Pool_line_key" ON "Pool"("line");
CREATE INDEX "Pool_tenant" ON "Pool"("tenantId") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "FileEntry" (
  "id" TEXT COLLATE "C" NOT NULL,
  "file" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  CONSTRAINT "FileEntry_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "FileEntry_tenantId_idx" ON "FileEntry"("tenantId");

-- Logs

CREATE TABLE "Log" (
  "id" TEXT COLLATE "C" NOT NULL,
  "fireId" TEXT COLLATE "C" NOT NULL,
  "lineageId" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "received" DOUBLE PRECISION NOT NULL,
  "size" DOUBLE PRECISION NOT NULL,
  "headEnd" INTEGER NOT NULL,
  "held" TEXT COLLATE "C" NOT NULL,
  "isOrphan" BOOLEAN NOT NULL,
  CONSTRAINT "Log_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Log_fireId_idx" ON "Log"("fireId");
CREATE INDEX "Log_lineageId_idx" ON "Log"("lineageId");
CREATE INDEX "Log_orphan" ON "Log"("id") WHERE ("isOrphan");
CREATE INDEX "Log_tenant" ON "Log"("tenantId") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "LogChunk" (
  "lineageId" TEXT COLLATE "C" NOT NULL,
  "position" DOUBLE PRECISION NOT NULL,
  "logId" TEXT COLLATE "C" NOT NULL,
  "fireId" TEXT COLLATE "C" NOT NULL,
  "step" TEXT COLLATE "C",
  "attempt" INTEGER NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "start" DOUBLE PRECISION NOT NULL,
  "bytes" INTEGER NOT NULL,
  "dropped" DOUBLE PRECISION NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "text" TEXT COLLATE "C" NOT NULL,
  CONSTRAINT "LogChunk_pkey" PRIMARY KEY ("lineageId","position")
);
CREATE INDEX "LogChunk_fireId_position_idx" ON "LogChunk"("fireId", "position");
CREATE INDEX "LogChunk_logId_start_idx" ON "LogChunk"("logId", "start");
CREATE INDEX "LogChunk_tenant" ON "LogChunk"("tenantId") WHERE ("tenantId" IS NOT NULL);

CREATE TABLE "LogCounter" (
  "lineageId" TEXT COLLATE "C" NOT NULL,
  "tenantId" TEXT COLLATE "C",
  "position" DOUBLE PRECISION NOT NULL,
  CONSTRAINT "LogCounter_pkey" PRIMARY KEY ("lineageId")
);
CREATE INDEX "LogCounter_tenant" ON "LogCounter"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- The service's own state

ALTER TABLE "Sighting" RENAME TO "WorkerPresence";
ALTER TABLE "WorkerPresence" RENAME CONSTRAINT "Sighting_pkey" TO "WorkerPresence_pkey";
ALTER TABLE "WorkerPresence" ADD COLUMN "returnedAt" TIMESTAMPTZ(3);

ALTER TABLE "Cluster"
  ADD COLUMN "clockJumpedAt" TIMESTAMPTZ(3),
  ADD COLUMN "tzdataVersion" TEXT COLLATE "C",
  ADD COLUMN "urlKey" TEXT COLLATE "C",
  ADD COLUMN "watchedSince" TIMESTAMPTZ(3);

ALTER TABLE "Node" ADD COLUMN "refusals" JSON;

ALTER TABLE "Tally"
  ADD COLUMN "runMaxMs" DOUBLE PRECISION,
  ADD COLUMN "runSumMs" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "timed" INTEGER NOT NULL DEFAULT 0;
