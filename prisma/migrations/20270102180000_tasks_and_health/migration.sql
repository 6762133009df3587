-- The outbox's entries become tasks, with a named kind and state.
CREATE TYPE "TaskKind" AS ENUM ('FIRE', 'STEP', 'PUSH');
CREATE TYPE "TaskState" AS ENUM ('HELD', 'READY', 'SENDING', 'OFFERED', 'CLAIMED');

DROP INDEX "Outbox_due", "Outbox_owned", "Outbox_unclaimed", "Outbox_claimed";
ALTER TABLE "Outbox" RENAME TO "Task";
ALTER TABLE "Task" RENAME CONSTRAINT "Outbox_pkey" TO "Task_pkey";
ALTER INDEX "Outbox_lineageId_id_idx" RENAME TO "Task_lineageId_id_idx";
ALTER INDEX "Outbox_check" RENAME TO "Task_check";
ALTER TABLE "Task" RENAME COLUMN "ownerId" TO "leasedTo";
ALTER TABLE "Task" ADD COLUMN "kind" "TaskKind", ADD COLUMN "state" "TaskState";

UPDATE "Task" SET
  "kind" = (CASE WHEN "fireId" IS NULL THEN 'PUSH' WHEN id = "fireId" THEN 'FIRE' ELSE 'STEP' END)::"TaskKind",
  "state" = (CASE
    WHEN held THEN 'HELD' WHEN "leasedTo" IS NOT NULL THEN 'SENDING' WHEN "workerName" IS NOT NULL THEN 'CLAIMED'
    WHEN "agentId" IS NOT NULL THEN 'OFFERED' ELSE 'READY' END)::"TaskState",
  "leasedTo" = coalesce("leasedTo", "workerName");

ALTER TABLE "Task" ALTER COLUMN "kind" SET NOT NULL, ALTER COLUMN "state" SET NOT NULL,
  DROP COLUMN "held", DROP COLUMN "workerName";

CREATE INDEX "Task_ready" ON "Task"("dueAt") WHERE (state = 'READY'::"TaskState");
CREATE INDEX "Task_sending" ON "Task"("leasedTo") WHERE (state = 'SENDING'::"TaskState");
CREATE INDEX "Task_offered" ON "Task"("agentId", "lane", "createdAt", "id") WHERE (state = 'OFFERED'::"TaskState");
CREATE INDEX "Task_claimed" ON "Task"("agentId", "leasedTo") WHERE (state = 'CLAIMED'::"TaskState");

-- A run's steps become rows.
CREATE TYPE "LateRun" AS ENUM ('RUNNING', 'ENDED');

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
    "finishedAt" TIMESTAMPTZ(3)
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

ALTER TABLE "Step" ADD CONSTRAINT "Step_pkey" PRIMARY KEY ("id");
CREATE INDEX "Step_runId_idx" ON "Step"("runId");
UPDATE "Step" SET "isOpen" = true WHERE id IN (SELECT id FROM "Task" WHERE kind = 'STEP');
ALTER TABLE "WorkflowRun" DROP COLUMN "steps";

-- What the rules of health, overlap, confirmations and jobs files need to know.
CREATE TYPE "FilePause" AS ENUM ('OWN', 'OVERRULED');

ALTER TABLE "Sighting" RENAME TO "WorkerPresence";
ALTER TABLE "WorkerPresence" RENAME CONSTRAINT "Sighting_pkey" TO "WorkerPresence_pkey";
ALTER TABLE "WorkerPresence" ADD COLUMN "returnedAt" TIMESTAMPTZ(3);
ALTER TABLE "Cluster" ADD COLUMN "clockJumpedAt" TIMESTAMPTZ(3), ADD COLUMN "tzdataVersion" TEXT COLLATE "C";
ALTER TABLE "Confirmation" ADD COLUMN "obstacle" TEXT COLLATE "C";
ALTER TABLE "CronJob" ADD COLUMN "scheduledById" TEXT COLLATE "C";
ALTER TABLE "Fire" ADD COLUMN "fingerprint" TEXT COLLATE "C", ADD COLUMN "lateRun" "LateRun";
ALTER TABLE "Lineage"
  ADD COLUMN "openManualFires" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "openLateRuns" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "blockedOccurrences" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "troubledFireId" TEXT COLLATE "C",
  ADD COLUMN "hasRequests" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "filePause" "FilePause",
  ADD COLUMN "lastFile" TEXT COLLATE "C";

DROP INDEX "Lineage_failing";
CREATE INDEX "Lineage_failing" ON "Lineage"("currentJobId") WHERE (failing OR ("troubledFireId" IS NOT NULL));

UPDATE "Lineage" l SET "openManualFires" = open.fires
FROM (SELECT o."lineageId", count(*) AS fires FROM "Task" o JOIN "Fire" f ON f.id = o."fireId" WHERE f.manual GROUP BY 1) open
WHERE l."lineageId" = open."lineageId";

UPDATE "Fire" f SET fingerprint = o.fingerprint FROM "Task" o WHERE f.id = o."fireId" AND o.fingerprint IS NOT NULL;

UPDATE "Task" SET "checkAt" = least("checkAt", cronfire_now()) WHERE "checkAt" IS NOT NULL;

-- A waiting push was written in one format only.
UPDATE "Task"
SET push = (push::jsonb || jsonb_build_object('bodies', jsonb_build_object('JSON', push->'body', 'SLACK', push->'body')))::json
WHERE push IS NOT NULL;

UPDATE "Confirmation" c SET obstacle = 'The job has changed since this was requested.' FROM "CronJob" j
WHERE j.id = c."cronJobId" AND c.status = 'PENDING' AND c."expiresAt" > cronfire_now()
  AND c.action IN ('CANCEL', 'RUN_NOW') AND j.version <> c."expectedVersion";

UPDATE "Lineage" SET "hasRequests" = true WHERE "lineageId" IN (SELECT "lineageId" FROM "Confirmation" WHERE status = 'PENDING');

UPDATE "CronJob" j SET "scheduledById" = last."changedById"
FROM (
  SELECT DISTINCT ON ("lineageId") "lineageId", "changedById" FROM "CronJob" WHERE 'schedule' = ANY("changedFields")
  ORDER BY "lineageId", id DESC) last
JOIN "Principal" author ON author.id = last."changedById" AND author.role = 'AGENT'
WHERE j."lineageId" = last."lineageId" AND j."endedAt" IS NULL AND j."ownerId" <> author.id;
