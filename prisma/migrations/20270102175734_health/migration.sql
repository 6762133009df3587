-- CreateEnum
CREATE TYPE "LateRun" AS ENUM ('RUNNING', 'ENDED');

-- DropIndex
DROP INDEX "Lineage_failing";

-- DropIndex
DROP INDEX "Outbox_unclaimed";

-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "clockJumpedAt" TIMESTAMPTZ(3),
ADD COLUMN     "tzdataVersion" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Confirmation" ADD COLUMN     "obstacle" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "CronJob" ADD COLUMN     "scheduledById" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Fire" ADD COLUMN     "fingerprint" TEXT COLLATE "C",
ADD COLUMN     "lateRun" "LateRun";

-- AlterTable
ALTER TABLE "Lineage" ADD COLUMN     "blockedOccurrences" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "hasRequests" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "openLateRuns" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "openManualFires" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "troubledFireId" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Sighting" ADD COLUMN     "returnedAt" TIMESTAMPTZ(3);

-- CreateIndex
CREATE INDEX "Lineage_failing" ON "Lineage"("currentJobId") WHERE (failing OR ("troubledFireId" IS NOT NULL));

-- CreateIndex
CREATE INDEX "Outbox_unclaimed" ON "Outbox"("agentId", "lane", "createdAt", "id") WHERE ("agentId" IS NOT NULL) AND ("workerName" IS NULL);

UPDATE "Lineage" l SET "openManualFires" = open.fires
FROM (SELECT o."lineageId", count(*) AS fires FROM "Outbox" o JOIN "Fire" f ON f.id = o."fireId" WHERE f.manual GROUP BY 1) open
WHERE l."lineageId" = open."lineageId";

UPDATE "Fire" f SET fingerprint = o.fingerprint FROM "Outbox" o WHERE f.id = o."fireId" AND o.fingerprint IS NOT NULL;

UPDATE "Outbox" SET "checkAt" = least("checkAt", cronfire_now()) WHERE "checkAt" IS NOT NULL;

-- A waiting push was written in one format only.
UPDATE "Outbox"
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
