-- CreateEnum
CREATE TYPE "BackfillStatus" AS ENUM ('RUNNING', 'COMPLETED', 'STOPPED');

-- AlterEnum
ALTER TYPE "AuditAction" ADD VALUE 'STOP_BACKFILL';

-- AlterEnum
ALTER TYPE "ConfirmationAction" ADD VALUE 'BACKFILL';

-- AlterTable
ALTER TABLE "Confirmation" ADD COLUMN     "backfill" JSON;

-- AlterTable
ALTER TABLE "Fire" ADD COLUMN     "backfillId" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "backfillId" TEXT COLLATE "C";

-- CreateTable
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

-- CreateIndex
CREATE INDEX "Backfill_lineageId_id_idx" ON "Backfill"("lineageId", "id");

-- CreateIndex
CREATE INDEX "Backfill_due" ON "Backfill"("dueAt") WHERE ("dueAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Backfill_tenant" ON "Backfill"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
