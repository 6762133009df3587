-- CreateEnum
CREATE TYPE "JobState" AS ENUM ('ACTIVE', 'DRAFT', 'PAUSED', 'COMPLETED', 'CANCELLED', 'EXPIRED', 'FAILED');

-- CreateEnum
CREATE TYPE "FireStatus" AS ENUM ('PENDING', 'RUNNING', 'HANDED_OFF', 'FINISHED');

-- CreateEnum
CREATE TYPE "DeliveryStatus" AS ENUM ('PENDING', 'DELIVERED', 'FAILED', 'SKIPPED');

-- CreateEnum
CREATE TYPE "ResultStatus" AS ENUM ('SUCCESS', 'PARTIAL', 'FAILED', 'SKIPPED', 'TIMEOUT', 'UNKNOWN');

-- CreateEnum
CREATE TYPE "WorkflowRunStatus" AS ENUM ('PENDING', 'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED');

-- CreateEnum
CREATE TYPE "ConfirmationAction" AS ENUM ('CANCEL', 'RUN_NOW', 'STOP_FIRE', 'RETRY_FIRE', 'CANCEL_WORKFLOW_RUN');

-- CreateEnum
CREATE TYPE "ConfirmationStatus" AS ENUM ('PENDING', 'APPROVED', 'REJECTED', 'EXPIRED');

-- CreateEnum
CREATE TYPE "NotificationKind" AS ENUM ('LOSS', 'SKIP', 'AUTO_PAUSE', 'RECOVERY');

-- CreateEnum
CREATE TYPE "ChannelFormat" AS ENUM ('JSON', 'SLACK');

-- CreateEnum
CREATE TYPE "Role" AS ENUM ('ADMIN', 'EDITOR', 'VIEWER', 'AGENT');

-- CreateEnum
CREATE TYPE "AuditAction" AS ENUM ('CREATE', 'UPDATE', 'DUPLICATE', 'PAUSE', 'RESUME', 'SET_GRANT', 'REQUEST', 'APPROVE', 'REJECT');

-- CreateTable
CREATE TABLE "CronJob" (
    "id" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "dedupeKey" TEXT COLLATE "C",
    "labels" TEXT[] COLLATE "C",
    "schedule" JSON NOT NULL,
    "target" JSON NOT NULL,
    "policy" JSON NOT NULL,
    "maxRuns" INTEGER,
    "expiresAt" TIMESTAMPTZ(3),
    "state" "JobState" NOT NULL,
    "cancellationReason" TEXT COLLATE "C",
    "replacesId" TEXT COLLATE "C",
    "replacedById" TEXT COLLATE "C",
    "changedFields" TEXT[] COLLATE "C",
    "createdById" TEXT COLLATE "C" NOT NULL,
    "changedById" TEXT COLLATE "C" NOT NULL,
    "ownerId" TEXT COLLATE "C" NOT NULL,
    "grants" JSON NOT NULL,
    "readers" TEXT[] COLLATE "C",
    "targetKind" TEXT COLLATE "C" NOT NULL,
    "targetRef" TEXT COLLATE "C",
    "searchText" TEXT COLLATE "C" NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "CronJob_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Lineage" (
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "currentJobId" TEXT COLLATE "C" NOT NULL,
    "nextFireAt" TIMESTAMPTZ(3),
    "dueAt" TIMESTAMPTZ(3),
    "lastScheduledFor" TIMESTAMPTZ(3),
    "catchUpThrough" TIMESTAMPTZ(3),
    "runCount" INTEGER NOT NULL,
    "fireCount" INTEGER NOT NULL,
    "openFires" INTEGER NOT NULL,
    "heldFires" INTEGER NOT NULL,
    "openRuns" INTEGER NOT NULL,
    "consecutiveFailures" INTEGER NOT NULL,
    "consecutiveSkips" INTEGER NOT NULL,
    "consecutiveLosses" INTEGER NOT NULL,
    "firstLossAt" TIMESTAMPTZ(3),
    "failing" BOOLEAN NOT NULL,
    "lastSuccessId" TEXT COLLATE "C",

    CONSTRAINT "Lineage_pkey" PRIMARY KEY ("lineageId")
);

-- CreateTable
CREATE TABLE "Fire" (
    "id" TEXT COLLATE "C" NOT NULL,
    "cronJobId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "scheduledFor" TIMESTAMPTZ(3) NOT NULL,
    "dueAt" TIMESTAMPTZ(3) NOT NULL,
    "manual" BOOLEAN NOT NULL,
    "retryOfId" TEXT COLLATE "C",
    "retriedById" TEXT COLLATE "C",
    "deliveryId" TEXT COLLATE "C",
    "missedOccurrences" INTEGER NOT NULL,
    "status" "FireStatus" NOT NULL,
    "deliveryStatus" "DeliveryStatus" NOT NULL,
    "attempts" INTEGER NOT NULL,
    "lastError" TEXT COLLATE "C",
    "resultStatus" "ResultStatus",
    "result" JSON,
    "lateResult" JSON,
    "messageId" TEXT COLLATE "C",
    "workflowRunId" TEXT COLLATE "C",
    "claimHash" TEXT COLLATE "C",
    "workerName" TEXT COLLATE "C",
    "progressNote" TEXT COLLATE "C",
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "startedAt" TIMESTAMPTZ(3),
    "deliveredAt" TIMESTAMPTZ(3),
    "heartbeatAt" TIMESTAMPTZ(3),
    "progressAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Fire_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Outbox" (
    "id" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C",
    "fireId" TEXT COLLATE "C",
    "push" JSON,
    "held" BOOLEAN NOT NULL,
    "host" TEXT COLLATE "C" NOT NULL,
    "lane" TEXT COLLATE "C" NOT NULL,
    "attempts" INTEGER NOT NULL,
    "maxAttempts" INTEGER NOT NULL,
    "dueAt" TIMESTAMPTZ(3),
    "giveUpAt" TIMESTAMPTZ(3),
    "ownerId" TEXT COLLATE "C",
    "agentId" TEXT COLLATE "C",
    "workerName" TEXT COLLATE "C",
    "fingerprint" TEXT COLLATE "C",
    "checkAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "id" TEXT COLLATE "C" NOT NULL,
    "position" BIGINT,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "events" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Message" (
    "id" TEXT COLLATE "C" NOT NULL,
    "conversationId" TEXT COLLATE "C" NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,
    "fireId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Message_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Workflow" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "steps" JSON NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Workflow_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkflowRun" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workflowId" TEXT COLLATE "C" NOT NULL,
    "fireId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "status" "WorkflowRunStatus" NOT NULL,
    "input" JSON,
    "steps" JSON NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "WorkflowRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Confirmation" (
    "id" TEXT COLLATE "C" NOT NULL,
    "action" "ConfirmationAction" NOT NULL,
    "status" "ConfirmationStatus" NOT NULL,
    "summary" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT COLLATE "C",
    "cronJobId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "expectedVersion" INTEGER NOT NULL,
    "subjectFireId" TEXT COLLATE "C",
    "madeFireId" TEXT COLLATE "C",
    "requestedById" TEXT COLLATE "C" NOT NULL,
    "decidedById" TEXT COLLATE "C",
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "decidedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Confirmation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "IdempotencyKey" (
    "principalId" TEXT COLLATE "C" NOT NULL,
    "key" TEXT COLLATE "C" NOT NULL,
    "inputHash" TEXT COLLATE "C" NOT NULL,
    "resultIds" TEXT[] COLLATE "C",
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "IdempotencyKey_pkey" PRIMARY KEY ("principalId","key")
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" TEXT COLLATE "C" NOT NULL,
    "kind" "NotificationKind" NOT NULL,
    "cronJobId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "fireId" TEXT COLLATE "C",
    "summary" TEXT COLLATE "C" NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Notification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Channel" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "url" TEXT COLLATE "C" NOT NULL,
    "format" "ChannelFormat" NOT NULL,
    "lastPushAt" TIMESTAMPTZ(3),
    "lastError" TEXT COLLATE "C",

    CONSTRAINT "Channel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PendingPush" (
    "channelId" TEXT COLLATE "C" NOT NULL,
    "notificationId" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "PendingPush_pkey" PRIMARY KEY ("channelId","notificationId")
);

-- CreateTable
CREATE TABLE "Principal" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "role" "Role" NOT NULL,
    "tokenHash" TEXT COLLATE "C" NOT NULL,
    "maxLiveJobs" INTEGER,
    "maxFiresPerHour" INTEGER,
    "allowedTargets" TEXT[] COLLATE "C",
    "recentFires" JSON NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Principal_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Sighting" (
    "agentId" TEXT COLLATE "C" NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Sighting_pkey" PRIMARY KEY ("agentId")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" TEXT COLLATE "C" NOT NULL,
    "action" "AuditAction" NOT NULL,
    "summary" TEXT COLLATE "C" NOT NULL,
    "cronJobId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "principalId" TEXT COLLATE "C",
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Tally" (
    "id" TEXT COLLATE "C" NOT NULL,
    "minute" TIMESTAMPTZ(3) NOT NULL,
    "outcome" TEXT COLLATE "C" NOT NULL,
    "fires" INTEGER NOT NULL,
    "started" INTEGER NOT NULL,
    "latenessSumMs" DOUBLE PRECISION NOT NULL,
    "latenessMaxMs" DOUBLE PRECISION,
    "fresh" BOOLEAN NOT NULL,

    CONSTRAINT "Tally_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Node" (
    "id" TEXT COLLATE "C" NOT NULL,
    "schedules" BOOLEAN NOT NULL,
    "beats" INTEGER NOT NULL,
    "beatAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Node_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Cluster" (
    "id" INTEGER NOT NULL,
    "feedHead" BIGINT NOT NULL,
    "feedFloor" BIGINT NOT NULL,
    "suspended" BOOLEAN NOT NULL,
    "signingSecret" TEXT COLLATE "C" NOT NULL,
    "previousSecret" TEXT COLLATE "C",
    "secretRotatedAt" TIMESTAMPTZ(3),
    "firstAdminId" TEXT COLLATE "C",
    "lastTickAt" TIMESTAMPTZ(3),
    "apiSeenAt" TIMESTAMPTZ(3),
    "outages" JSON NOT NULL,

    CONSTRAINT "Cluster_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "CronJob_key" ON "CronJob"("dedupeKey", "id") WHERE ("dedupeKey" IS NOT NULL);

-- CreateIndex
CREATE INDEX "CronJob_lineageId_idx" ON "CronJob"("lineageId");

-- CreateIndex
CREATE INDEX "CronJob_name_id_idx" ON "CronJob"("name", "id");

-- CreateIndex
CREATE INDEX "CronJob_state_id_idx" ON "CronJob"("state", "id");

-- CreateIndex
CREATE INDEX "CronJob_target" ON "CronJob"("targetRef", "id") WHERE ("targetRef" IS NOT NULL);

-- CreateIndex
CREATE INDEX "CronJob_live_owner" ON "CronJob"("ownerId") WHERE ("endedAt" IS NULL) AND ("ownerId" <> ''::text);

-- CreateIndex
CREATE INDEX "CronJob_labels_idx" ON "CronJob" USING GIN ("labels");

-- CreateIndex
CREATE INDEX "CronJob_readers_idx" ON "CronJob" USING GIN ("readers");

-- CreateIndex
CREATE UNIQUE INDEX "CronJob_live_key" ON "CronJob"("ownerId", "dedupeKey") WHERE ("endedAt" IS NULL) AND ("dedupeKey" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Lineage_due" ON "Lineage"("dueAt") WHERE ("dueAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Lineage_failing" ON "Lineage"("currentJobId") WHERE (failing);

-- CreateIndex
CREATE INDEX "Fire_lineageId_id_idx" ON "Fire"("lineageId", "id");

-- CreateIndex
CREATE INDEX "Fire_unfinished" ON "Fire"("status", "id") WHERE (status <> 'FINISHED'::"FireStatus");

-- CreateIndex
CREATE INDEX "Fire_unsuccessful" ON "Fire"("resultStatus", "id") WHERE ("resultStatus" <> 'SUCCESS'::"ResultStatus");

-- CreateIndex
CREATE INDEX "Fire_manual" ON "Fire"("id") WHERE (manual);

-- CreateIndex
CREATE INDEX "Outbox_lineageId_id_idx" ON "Outbox"("lineageId", "id");

-- CreateIndex
CREATE INDEX "Outbox_due" ON "Outbox"("dueAt") WHERE ("ownerId" IS NULL) AND ("dueAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Outbox_owned" ON "Outbox"("ownerId") WHERE ("ownerId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Outbox_unclaimed" ON "Outbox"("agentId", "lane", "id") WHERE ("agentId" IS NOT NULL) AND ("workerName" IS NULL);

-- CreateIndex
CREATE INDEX "Outbox_claimed" ON "Outbox"("agentId", "workerName") WHERE ("workerName" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Outbox_check" ON "Outbox"("checkAt") WHERE ("checkAt" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Event_position_key" ON "Event"("position");

-- CreateIndex
CREATE INDEX "Message_conversationId_id_idx" ON "Message"("conversationId", "id");

-- CreateIndex
CREATE INDEX "Message_fireId_idx" ON "Message"("fireId");

-- CreateIndex
CREATE UNIQUE INDEX "Workflow_name_key" ON "Workflow"("name");

-- CreateIndex
CREATE UNIQUE INDEX "WorkflowRun_fireId_key" ON "WorkflowRun"("fireId");

-- CreateIndex
CREATE INDEX "WorkflowRun_workflowId_id_idx" ON "WorkflowRun"("workflowId", "id");

-- CreateIndex
CREATE INDEX "WorkflowRun_lineageId_id_idx" ON "WorkflowRun"("lineageId", "id");

-- CreateIndex
CREATE INDEX "WorkflowRun_status_id_idx" ON "WorkflowRun"("status", "id");

-- CreateIndex
CREATE INDEX "Confirmation_status_id_idx" ON "Confirmation"("status", "id");

-- CreateIndex
CREATE INDEX "Confirmation_lineageId_id_idx" ON "Confirmation"("lineageId", "id");

-- CreateIndex
CREATE INDEX "IdempotencyKey_createdAt_idx" ON "IdempotencyKey"("createdAt");

-- CreateIndex
CREATE INDEX "Notification_lineageId_id_idx" ON "Notification"("lineageId", "id");

-- CreateIndex
CREATE INDEX "Notification_fireId_idx" ON "Notification"("fireId");

-- CreateIndex
CREATE UNIQUE INDEX "Channel_name_key" ON "Channel"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Principal_tokenHash_key" ON "Principal"("tokenHash");

-- CreateIndex
CREATE INDEX "Principal_name_idx" ON "Principal"("name");

-- CreateIndex
CREATE INDEX "AuditEntry_lineageId_id_idx" ON "AuditEntry"("lineageId", "id");

-- CreateIndex
CREATE INDEX "Tally_minute_idx" ON "Tally"("minute");

-- CreateIndex
CREATE INDEX "Tally_fresh" ON "Tally"("id") WHERE (fresh);

-- All time comes from here, so that a test can move the clock by replacing this function.
CREATE FUNCTION cronfire_now() RETURNS timestamptz LANGUAGE sql VOLATILE AS 'SELECT clock_timestamp()';

-- A sequence would be drawn in one order and committed in another, and a reader could skip a page.
-- This takes the counter's row lock inside COMMIT itself, so positions follow commit order,
-- and a node that freezes can never be the one holding it.
CREATE FUNCTION cronfire_number_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  WITH head AS (UPDATE "Cluster" SET "feedHead" = "feedHead" + 1 WHERE id = 1 RETURNING "feedHead")
  UPDATE "Event" SET position = (SELECT "feedHead" FROM head) WHERE id = NEW.id;
  RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER number_events AFTER INSERT ON "Event" DEFERRABLE INITIALLY DEFERRED
FOR EACH ROW WHEN (NEW.position IS NULL) EXECUTE FUNCTION cronfire_number_events();

-- Events are read once or twice and soon deleted; compressing them costs more than it saves.
ALTER TABLE "Event" ALTER COLUMN events SET STORAGE EXTERNAL;

-- These churn, so they are vacuumed by the number of dead rows, not by their share.
ALTER TABLE "Outbox" SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- A target's reference implies its kind. Without this, the planner expects a filter on both to match almost nothing.
CREATE STATISTICS "CronJob_target_kind" (dependencies) ON "targetRef", "targetKind" FROM "CronJob";
