-- CreateEnum
CREATE TYPE "FilePause" AS ENUM ('OWN', 'OVERRULED');

-- AlterTable
ALTER TABLE "Lineage" ADD COLUMN     "filePause" "FilePause",
ADD COLUMN     "lastFile" TEXT COLLATE "C";
