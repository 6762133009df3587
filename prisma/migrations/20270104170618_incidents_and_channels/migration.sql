-- CreateEnum
CREATE TYPE "IncidentEnding" AS ENUM ('RECOVERED', 'PAUSED', 'RESUMED', 'CANCELLED', 'ENDED');

-- AlterEnum
ALTER TYPE "ChannelFormat" ADD VALUE 'EMAIL';
ALTER TYPE "ChannelFormat" ADD VALUE 'PAGERDUTY';

-- AlterEnum
ALTER TYPE "NotificationKind" ADD VALUE 'OVERRUN';

-- AlterTable
ALTER TABLE "Channel" ADD COLUMN     "kinds" TEXT[] COLLATE "C" DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "labels" TEXT[] COLLATE "C" DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "secret" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Lineage" ADD COLUMN     "incident" JSON;

-- AlterTable
ALTER TABLE "Tally" ADD COLUMN     "runMaxMs" DOUBLE PRECISION,
ADD COLUMN     "runSumMs" DOUBLE PRECISION NOT NULL DEFAULT 0,
ADD COLUMN     "timed" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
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

-- CreateTable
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

-- CreateTable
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

-- CreateTable
CREATE TABLE "RunWatch" (
    "id" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "dueAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "RunWatch_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Incident_lineageId_id_idx" ON "Incident"("lineageId", "id");

-- CreateIndex
CREATE INDEX "Incident_endsAt_idx" ON "Incident"("endsAt");

-- CreateIndex
CREATE INDEX "Incident_tenant" ON "Incident"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Notice_incidentId_idx" ON "Notice"("incidentId");

-- CreateIndex
CREATE INDEX "Notice_dueAt_idx" ON "Notice"("dueAt");

-- CreateIndex
CREATE INDEX "Notice_channelId_pageKey_idx" ON "Notice"("channelId", "pageKey");

-- CreateIndex
CREATE INDEX "Notice_tenant" ON "Notice"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Mute_subject_key" ON "Mute"("subject");

-- CreateIndex
CREATE INDEX "Mute_lineageId_idx" ON "Mute"("lineageId");

-- CreateIndex
CREATE INDEX "Mute_label_idx" ON "Mute"("label");

-- CreateIndex
CREATE INDEX "Mute_tenant" ON "Mute"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "RunWatch_dueAt_idx" ON "RunWatch"("dueAt");
