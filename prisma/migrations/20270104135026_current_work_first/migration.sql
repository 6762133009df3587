-- DropIndex
DROP INDEX "Lineage_due";

-- AlterTable
ALTER TABLE "Lineage" ADD COLUMN     "noticeSeconds" SMALLINT NOT NULL DEFAULT 60;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "owed" INTEGER,
ADD COLUMN     "owedFrom" TIMESTAMPTZ(3);

-- CreateIndex
CREATE INDEX "Lineage_due" ON "Lineage"("dueAt", "noticeSeconds" DESC) WHERE ("dueAt" IS NOT NULL);

-- A herd updates every row of a page at once. With room for them all, the updates stay on the page and log far less.
ALTER TABLE "Lineage" SET (fillfactor = 45);
