import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { startCleanServer } from '../../support/jobs.ts'
import { newAgent } from '../../support/runs.ts'
import { jobsDueSoon, untilFires } from '../../support/tenants.ts'

const HERD = 300

/** The index conditions in the plan of a set-based write, under the settings of the server's transactions. */
const lookupsOf = (server) =>
  server.app.services.db.transaction(async (tx) => {
    const plan = await tx.query(`EXPLAIN UPDATE "Task" t SET attempts = r.attempts
      FROM json_populate_recordset(NULL::"Task", '[]') r WHERE t.id = r.id`)
    return plan.map((row) => row['QUERY PLAN'].trim()).filter((line) => line.startsWith('Index Cond'))
  })

test('a herd that follows a vacuum of the empty queue has its tasks looked up by id', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  await server.sql('ALTER TABLE "Task" SET (autovacuum_enabled = false)')
  await server.sql(`INSERT INTO "Task" (id, kind, state, host, lane, attempts, "maxAttempts", "createdAt")
    SELECT n, 'FIRE', 'HELD', '', '', 0, 1, now() FROM generate_series(1, 2000) n`)
  await server.sql('DELETE FROM "Task"')
  await until(async () => {
    await server.sql('VACUUM (ANALYZE, TRUNCATE false) "Task"')
    return (await server.sql(`SELECT FROM pg_class WHERE oid = '"Task"'::regclass AND reltuples = 0`)).length > 0
  })
  expect(await lookupsOf(server)).toEqual([])

  await jobsDueSoon(server, server, HERD, { target: agent.target })
  await server.advance(MINUTE)
  await untilFires(server, HERD)
  expect(await lookupsOf(server)).toEqual(['Index Cond: (id = r.id)'])
})
