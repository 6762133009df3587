-- AlterTable
ALTER TABLE "CronJob" ADD COLUMN     "description" TEXT COLLATE "C";
