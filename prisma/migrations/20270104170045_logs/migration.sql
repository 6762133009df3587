-- CreateTable
CREATE TABLE "Log" (
    "id" TEXT COLLATE "C" NOT NULL,
    "fireId" TEXT COLLATE "C" NOT NULL,
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "tenantId" TEXT COLLATE "C",
    "received" DOUBLE PRECISION NOT NULL,
    "size" DOUBLE PRECISION NOT NULL,
    "headEnd" INTEGER NOT NULL,
    "held" TEXT COLLATE "C" NOT NULL,
    "isOrphan" BOOLEAN NOT NULL,

    CONSTRAINT "Log_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LogChunk" (
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "position" DOUBLE PRECISION NOT NULL,
    "logId" TEXT COLLATE "C" NOT NULL,
    "fireId" TEXT COLLATE "C" NOT NULL,
    "step" TEXT COLLATE "C",
    "attempt" INTEGER NOT NULL,
    "tenantId" TEXT COLLATE "C",
    "start" DOUBLE PRECISION NOT NULL,
    "bytes" INTEGER NOT NULL,
    "dropped" DOUBLE PRECISION NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "LogChunk_pkey" PRIMARY KEY ("lineageId","position")
);

-- CreateTable
CREATE TABLE "LogCounter" (
    "lineageId" TEXT COLLATE "C" NOT NULL,
    "tenantId" TEXT COLLATE "C",
    "position" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "LogCounter_pkey" PRIMARY KEY ("lineageId")
);

-- CreateIndex
CREATE INDEX "Log_fireId_idx" ON "Log"("fireId");

-- CreateIndex
CREATE INDEX "Log_lineageId_idx" ON "Log"("lineageId");

-- CreateIndex
CREATE INDEX "Log_orphan" ON "Log"("id") WHERE ("isOrphan");

-- CreateIndex
CREATE INDEX "Log_tenant" ON "Log"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "LogChunk_fireId_position_idx" ON "LogChunk"("fireId", "position");

-- CreateIndex
CREATE INDEX "LogChunk_logId_start_idx" ON "LogChunk"("logId", "start");

-- CreateIndex
CREATE INDEX "LogChunk_tenant" ON "LogChunk"("tenantId") WHERE ("tenantId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "LogCounter_tenant" ON "LogCounter"("tenantId") WHERE ("tenantId" IS NOT NULL);
