-- CreateEnum
CREATE TYPE "StepCondition" AS ENUM ('SUCCEEDED', 'FAILED', 'ALWAYS');

-- AlterEnum
ALTER TYPE "ConfirmationAction" ADD VALUE 'RESUME_WORKFLOW_RUN';

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "keptFromId" TEXT COLLATE "C",
ADD COLUMN     "ownPolicy" JSON,
ADD COLUMN     "when" "StepCondition" NOT NULL DEFAULT 'SUCCEEDED';
