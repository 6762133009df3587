ALTER TYPE "AuditAction" ADD VALUE 'SKIP';
ALTER TYPE "AuditAction" ADD VALUE 'CALENDAR';

-- AlterTable
ALTER TABLE "CronJob" ADD COLUMN     "except" JSONB;

-- AlterTable
ALTER TABLE "Lineage" ADD COLUMN     "plan" JSON,
ADD COLUMN     "resumeAt" TIMESTAMPTZ(3),
ADD COLUMN     "skips" JSON;

-- CreateTable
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

-- CreateIndex
CREATE INDEX "Calendar_changed" ON "Calendar"("changedSince") WHERE ("changedSince" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Calendar_name" ON "Calendar"("key") WHERE ("tenantId" IS NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Calendar_tenant" ON "Calendar"("tenantId", "key") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Calendar_id_revision_key" ON "Calendar"("id", "revision");

-- CreateIndex
CREATE INDEX "CronJob_live_except" ON "CronJob" USING GIN ("except" jsonb_path_ops) WHERE ("except" IS NOT NULL) AND ("endedAt" IS NULL);
