-- AlterTable
ALTER TABLE "Workflow" ADD COLUMN     "deletedAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "FileEntry" (
    "id" TEXT COLLATE "C" NOT NULL,
    "file" TEXT COLLATE "C" NOT NULL,
    "tenantId" TEXT COLLATE "C",

    CONSTRAINT "FileEntry_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "FileEntry_tenantId_idx" ON "FileEntry"("tenantId");
