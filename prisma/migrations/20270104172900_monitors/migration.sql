-- AlterEnum
ALTER TYPE "TaskState" ADD VALUE 'AWAITED';

-- AlterTable
ALTER TABLE "Cluster" ADD COLUMN     "urlKey" TEXT COLLATE "C",
ADD COLUMN     "watchedSince" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Fire" ADD COLUMN     "calls" JSON;

-- AlterTable
ALTER TABLE "Lineage" ADD COLUMN     "pingSeed" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "calls" JSON;

-- CreateIndex
CREATE UNIQUE INDEX "Lineage_ping" ON "Lineage"("pingSeed") WHERE ("pingSeed" IS NOT NULL);
