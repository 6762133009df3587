-- AlterTable
ALTER TABLE "CronJob" ADD COLUMN     "templates" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "templates" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "target" JSON;
