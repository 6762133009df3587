import { expect, onTestFinished, test } from 'vitest'
import { until } from '../support/api.ts'
import { freshPostgres, hasPostgres, scratchDirectory } from '../support/database.ts'
import { FIRE_EVENTS, openDelivery } from '../support/nodes.ts'
import { runSql, startPostgres } from '../support/postgres.ts'
import { runCronfire, startProcess } from '../support/process.ts'

test.runIf(hasPostgres)('a node is not ready while the database is away, and recovers without a restart', async () => {
  const postgres = await startPostgres()
  onTestFinished(postgres.stop)
  const node = await startProcess({ dataDir: scratchDirectory(), databaseUrl: postgres.url })
  const statusOf = async (path) => (await fetch(node.url + path)).status
  const subscription = node.subscribe(FIRE_EVENTS, { after: await node.eventCursor() })
  const { fireId, requests } = await openDelivery(node)
  await until(() => subscription.events.at(-1)?.to === 'RUNNING')
  expect(await statusOf('/readyz')).toBe(200)

  await postgres.crash()
  requests[0].response.end()
  expect([await statusOf('/readyz'), await statusOf('/healthz')]).toEqual([503, 200])
  expect(await node.raw('{ cronJobs { totalCount } }')).toMatchObject({
    errors: [{ extensions: { code: 'UNAVAILABLE' } }],
  })

  await postgres.restart()
  await expect.poll(() => statusOf('/readyz')).toBe(200)
  // The reply that came during the outage was kept, and so was the subscription.
  await expect.poll(() => subscription.events.at(-1)).toMatchObject({ fire: { id: fireId }, resultStatus: 'SUCCESS' })
  expect(requests).toHaveLength(1)
  const job = await node.createJob({ schedule: { interval: { everySeconds: 1 } }, maxRuns: 1 })
  await expect.poll(() => node.job(job.id, 'status')).toEqual({ status: 'COMPLETED' })
})

test.runIf(hasPostgres)('a node refuses a database that is newer than it knows, and writes nothing', async () => {
  const { databaseUrl, dataDir, drop } = await freshPostgres()
  onTestFinished(drop)
  await runSql(
    databaseUrl,
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at)
     VALUES ('newer', '', '29990101000000_newer', now())`,
  )

  const serve = runCronfire(['serve', '--port=0', `--data-dir=${dataDir}`, `--database-url=${databaseUrl}`])

  const { code, stderr } = await serve.exited
  expect(code).toBe(1)
  expect(stderr).toMatch(/29990101000000_newer.*newer cronfire.*upgrade/)
  expect(await runSql(databaseUrl, 'SELECT FROM "Cluster" UNION ALL SELECT FROM "Node"')).toEqual([])
})
