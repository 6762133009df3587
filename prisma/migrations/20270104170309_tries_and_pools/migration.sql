-- AlterTable
ALTER TABLE "Fire" ADD COLUMN     "retriedAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "retriedAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "line" TEXT COLLATE "C",
ADD COLUMN     "placedUntil" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "Try" (
    "fireId" TEXT COLLATE "C" NOT NULL,
    "step" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "finishedAt" TIMESTAMPTZ(3) NOT NULL,
    "result" JSON NOT NULL,
    "claimHash" TEXT COLLATE "C",
    "tenantId" TEXT COLLATE "C",

    CONSTRAINT "Try_pkey" PRIMARY KEY ("fireId","step","number")
);

-- CreateTable
CREATE TABLE "Pool" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "line" TEXT COLLATE "C" NOT NULL,
    "maxRunning" INTEGER,
    "maxPerSecond" DOUBLE PRECISION,
    "lastTurnMs" DOUBLE PRECISION,
    "tenantId" TEXT COLLATE "C",

    CONSTRAINT "Pool_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Try_tenant" ON "Try"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "Pool_line_key" ON "Pool"("line");

-- CreateIndex
CREATE INDEX "Pool_tenant" ON "Pool"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Task_line" ON "Task"("state", "line", "dueAt", "id") WHERE (line IS NOT NULL);

-- CreateIndex
CREATE INDEX "Task_placed" ON "Task"("placedUntil") WHERE ("placedUntil" IS NOT NULL);

-- Agents and commands had one try, whatever their policy said. Those with the old default keep to that.
UPDATE "CronJob" SET policy = (policy::jsonb || '{"maxAttempts": 1}')::json
WHERE "targetKind" IN ('AGENT', 'COMMAND') AND policy->>'maxAttempts' = '15';

UPDATE "Task" SET "maxAttempts" = 1 WHERE lane IN ('AGENT', 'COMMAND') AND "maxAttempts" = 15;
