import { expect, onTestFinished, test } from 'vitest'
import { get, scrape } from '../api/operations/support.ts'
import { eventually, HOUR, until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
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

  await postgres.restart()
  await eventually(async () => expect(await statuses()).toEqual([200, 200]))
  await eventually(() => server.advance(HOUR))
  await eventually(async () => expect((await server.fires(id))[0]).toMatchObject({ status: 'FINISHED' }))
  expect(await scrape(server)).toMatchObject({ cronfire_database_up: 1 })
})
