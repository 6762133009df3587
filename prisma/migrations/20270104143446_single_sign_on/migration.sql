-- AlterTable
ALTER TABLE "Principal" ADD COLUMN     "subject" TEXT COLLATE "C";

-- CreateIndex
CREATE INDEX "Principal_subject_idx" ON "Principal"("subject");
