-- Tenants. What exists belongs to the service, for which a null tenantId stands, so no row is rewritten.
ALTER TYPE "TaskState" ADD VALUE 'WAITING';
DROP INDEX "Channel_name_key";
DROP INDEX "CronJob_live_key";
DROP INDEX "Task_offered";
DROP INDEX "Workflow_name_key";
ALTER TABLE "AuditEntry" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Channel" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Confirmation" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "CronJob" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Fire" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "IdempotencyKey" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Lineage" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Message" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Notification" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Principal" ADD COLUMN     "shared" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "tenantId" TEXT COLLATE "C",
ALTER COLUMN "tokenHash" DROP NOT NULL;
ALTER TABLE "Task" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "Workflow" ADD COLUMN     "tenantId" TEXT COLLATE "C";
ALTER TABLE "WorkflowRun" ADD COLUMN     "tenantId" TEXT COLLATE "C";
CREATE TABLE "Token" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "principalId" TEXT COLLATE "C" NOT NULL,
    "tenantId" TEXT COLLATE "C",
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    CONSTRAINT "Token_pkey" PRIMARY KEY ("hash")
);
CREATE TABLE "Tenant" (
    "id" TEXT COLLATE "C" NOT NULL,
    "key" TEXT COLLATE "C",
    "quotas" JSONB NOT NULL,
    "recentFires" JSON NOT NULL,
    "signingSecret" TEXT COLLATE "C" NOT NULL,
    "previousSecret" TEXT COLLATE "C",
    "secretRotatedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    CONSTRAINT "Tenant_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "TenantDefaults" (
    "id" INTEGER NOT NULL,
    "quotas" JSONB NOT NULL,
    CONSTRAINT "TenantDefaults_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "Usage" (
    "id" TEXT COLLATE "C" NOT NULL,
    "tenantId" TEXT COLLATE "C" NOT NULL,
    "minute" TIMESTAMPTZ(3) NOT NULL,
    "outcome" TEXT COLLATE "C" NOT NULL,
    "fires" INTEGER NOT NULL,
    "runMs" DOUBLE PRECISION NOT NULL,
    CONSTRAINT "Usage_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "Token_tenantId_principalId_idx" ON "Token"("tenantId", "principalId");
CREATE INDEX "Token_expiresAt_idx" ON "Token"("expiresAt");
CREATE UNIQUE INDEX "Tenant_key_key" ON "Tenant"("key");
CREATE INDEX "Tenant_deleted" ON "Tenant"("id") WHERE (key IS NULL);
CREATE INDEX "Usage_tenantId_minute_idx" ON "Usage"("tenantId", "minute");
CREATE INDEX "Usage_minute_idx" ON "Usage"("minute");
CREATE INDEX "AuditEntry_tenant" ON "AuditEntry"("tenantId") WHERE ("tenantId" IS NOT NULL);
CREATE UNIQUE INDEX "Channel_name" ON "Channel"("name") WHERE ("tenantId" IS NULL);
CREATE UNIQUE INDEX "Channel_tenant" ON "Channel"("tenantId", "name") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "Confirmation_tenant" ON "Confirmation"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "CronJob_tenant" ON "CronJob"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "CronJob_live_tenant" ON "CronJob"("tenantId") WHERE ("endedAt" IS NULL) AND ("tenantId" IS NOT NULL);
CREATE UNIQUE INDEX "CronJob_live_key" ON "CronJob"("ownerId", "dedupeKey") WHERE ("endedAt" IS NULL) AND ("dedupeKey" IS NOT NULL) AND ("tenantId" IS NULL);
CREATE UNIQUE INDEX "CronJob_live_tenant_key" ON "CronJob"("tenantId", "ownerId", "dedupeKey") WHERE ("endedAt" IS NULL) AND ("dedupeKey" IS NOT NULL) AND ("tenantId" IS NOT NULL);
CREATE INDEX "Fire_tenant" ON "Fire"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "IdempotencyKey_tenant" ON "IdempotencyKey"("tenantId") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "Message_tenant" ON "Message"("tenantId", "conversationId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "Notification_tenant" ON "Notification"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "Principal_tenantId_id_idx" ON "Principal"("tenantId", "id");
CREATE INDEX "Principal_shared" ON "Principal"("id") WHERE (shared);
CREATE INDEX "Task_offered" ON "Task"("agentId", "lane", "tenantId", "createdAt", "id") WHERE (state = 'OFFERED'::"TaskState");
CREATE INDEX "Task_tenant" ON "Task"("state", "tenantId") WHERE ("tenantId" IS NOT NULL);
CREATE UNIQUE INDEX "Workflow_name" ON "Workflow"("name") WHERE ("tenantId" IS NULL);
CREATE UNIQUE INDEX "Workflow_tenant" ON "Workflow"("tenantId", "name") WHERE ("tenantId" IS NOT NULL);
CREATE INDEX "WorkflowRun_tenant" ON "WorkflowRun"("tenantId", "id") WHERE ("tenantId" IS NOT NULL);
