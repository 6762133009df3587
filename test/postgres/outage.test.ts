import { expect, onTestFinished, test, vi } from 'vitest'
import { startProxy } from '../../chaos/rig/proxy.ts'
import { connect } from '../api/limits/support.ts'
import { get, scrape } from '../api/operations/support.ts'
import { eventually, HOUR, until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
import { emptyDatabase } from '../support/nodes.ts'
import { startPostgres } from '../support/postgres.ts'
import { startServer } from '../support/server.ts'

test('while the database is away a node is alive, not ready and still measured, and it recovers by itself', async () => {
  const postgres = await startPostgres()
  onTestFinished(postgres.stop)
  const server = await startServer({ database: { dataDir: scratchDirectory(), databaseUrl: postgres.url } })
  const { id } = await server.createJob()
  const statuses = () => Promise.all(['/healthz', '/readyz'].map(async (path) => (await get(server, path, '')).status))
  expect(await statuses()).toEqual([200, 200])

  await postgres.crash()
  expect(await statuses()).toEqual([200, 503])
  // Until the token's own lookup fails too.
  await until(async () => (await server.raw('{ __typename }')).errors?.[0].extensions.code === 'UNAVAILABLE')
  const metrics = await scrape(server)
  expect(metrics).toMatchObject({ cronfire_database_up: 0, cronfire_subscribers: 0 })
  expect(metrics).not.toHaveProperty('cronfire_nodes')
  expect((await get(server, '/metrics', 'never-seen')).status).toBe(503)
  expect((await connect(server)).greeting).toEqual({ code: 1013, reason: 'The database is not available' })

  await postgres.restart()
  await eventually(async () => expect(await statuses()).toEqual([200, 200]))
  await eventually(() => server.advance(HOUR))
  await eventually(async () => expect((await server.fires(id))[0]).toMatchObject({ status: 'FINISHED' }))
  expect(await scrape(server)).toMatchObject({ cronfire_database_up: 1 })
})

test('a node gives up on connections that have gone silent, and fires again on new ones', async () => {
  const database = await emptyDatabase()
  const proxy = await startProxy(database.databaseUrl)
  onTestFinished(proxy.close)
  const server = await startServer({ database: { ...database, databaseUrl: proxy.url } })
  server.app.services.db.patienceMs = 1000
  const { id } = await eventually(() => server.createJob())

  proxy.silence()
  server.app.engine.wake()

  await until(() => server.logs.some(({ err }) => err?.message === 'Query read timeout'))
  await eventually(() => server.advance(HOUR))
  await eventually(async () => expect((await server.fires(id))[0]).toMatchObject({ status: 'FINISHED' }))
  proxy.cut()
})

test('a peer that was silent before it lost its session still has the whole grace to reconnect', async () => {
  const watcher = await startServer()
  const peer = await startServer({ database: watcher.database })
  for (const { app } of [watcher, peer]) await app.engine.membership.loop.stop()
  const now = performance.now.bind(performance)
  let skipped = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skipped)
  onTestFinished(() => clock.mockRestore())
  async function nodesAfter(ms) {
    skipped += ms
    await watcher.app.engine.membership.check()
    return (await watcher.sql('SELECT FROM "Node"')).length
  }
  for (const ms of [0, 1000, 1000]) await nodesAfter(ms)

  await watcher.sql(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE application_name = 'cronfire presence' AND datname = current_database() AND query LIKE '%${peer.app.services.db.nodeId}%'`)

  expect(await nodesAfter(1000)).toBe(2)
  await eventually(async () => expect(await nodesAfter(1000)).toBe(1))
})
