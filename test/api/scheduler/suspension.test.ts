import { expect, test } from 'vitest'
import { eventually, HOUR, until } from '../../support/api.ts'
import { hourlyJobs } from '../../support/nodes.ts'
import { startReceiver } from '../../support/receiver.ts'
import { startServer } from '../../support/server.ts'

test('a suspension also holds the deliveries that a node has queued, and a resume sends them', async () => {
  const server = await startServer()
  let isAnswering = false
  const { url, requests } = await startReceiver((_, response) => isAnswering && response.end())
  await hourlyJobs(server, 100, { webhook: { url } })
  await server.advance(HOUR)
  await until(() => requests.length === 64)

  await server.mutate('setSchedulerSuspended', { suspended: true })
  const claims = async () => (await server.sql('SELECT FROM "Task" WHERE "leasedTo" IS NOT NULL')).length
  await until(async () => (await claims()) === 64)
  isAnswering = true
  for (const { response } of requests) response.end()
  await until(async () => (await claims()) === 0)
  expect(requests).toHaveLength(64)

  await server.mutate('setSchedulerSuspended', { suspended: false })
  await eventually(async () => expect(await server.sql('SELECT FROM "Task"')).toEqual([]))
  expect(new Set(requests.map(({ headers }) => headers['webhook-id'])).size).toBe(100)
})
