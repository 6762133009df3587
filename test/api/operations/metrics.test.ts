import { expect, test } from 'vitest'
import { eventually, HOUR, MINUTE, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { saveWorkflow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { get, scrape } from './support.ts'

test('metrics are for any person, and not for agents or strangers', async () => {
  const server = await startServer()
  const [viewer, agent] = [await server.principal('VIEWER'), await server.principal('AGENT')]
  const responses = await Promise.all(
    [viewer.token, agent.token, 'wrong', ''].map((token) => get(server, '/metrics', token)),
  )
  expect(responses.map(({ status }) => status)).toEqual([200, 403, 401, 401])
  expect(responses[0].headers.get('content-type')).toContain('version=0.0.4')
})

test.each(['api', 'scheduler'])('a node with the role %s serves metrics', async (role) => {
  expect(await scrape(await startServer({ role }))).toMatchObject({ cronfire_database_up: 1, cronfire_nodes: 1 })
})

test('ended fires are counted by status and reason, with their lateness and without content', async () => {
  const server = await startServer()
  const receiver = await startReceiver((_, response) => void response.writeHead(400).end('secret reply'))
  await server.createJob({ name: 'secret name' })
  await server.createJob({ target: { webhook: { url: `${receiver.url}/secret`, payload: { secret: 1 } } } })
  // An alert on an increase would miss the first failure of a series that did not exist before it.
  expect(await scrape(server)).toMatchObject({ 'cronfire_fires_total{status="FAILED",reason="TARGET_ERROR"}': 0 })
  await server.advance(HOUR + 20_000)

  await eventually(async () =>
    expect(await scrape(server)).toMatchObject({
      'cronfire_fires_total{status="SUCCESS",reason="NONE"}': 1,
      'cronfire_fires_total{status="FAILED",reason="TARGET_ERROR"}': 1,
      'cronfire_fire_lateness_seconds_bucket{le="15"}': 0,
      'cronfire_fire_lateness_seconds_bucket{le="300"}': 2,
    }),
  )
  expect(await (await get(server, '/metrics')).text()).not.toMatch(/secret|(job|fire)_[0-9]|127\.0/)
})

test('a workflow run is counted by how it ended, which its handed-off fire does not tell', async () => {
  const server = await startServer()
  const receiver = await startReceiver((_, response) => void response.writeHead(400).end())
  const workflowId = await saveWorkflow(server, { post: { webhook: { url: receiver.url } } })
  await server.createJob({ target: { workflow: { workflowId } } })
  await server.advance(HOUR)

  await eventually(async () =>
    expect(await scrape(server)).toMatchObject({
      'cronfire_fires_total{status="HANDED_OFF",reason="NONE"}': 1,
      'cronfire_workflow_runs_total{status="FAILED"}': 1,
      'cronfire_workflow_runs_total{status="SUCCEEDED"}': 0,
    }),
  )
})

test('the outbox shows its depth and the age of its oldest entry', async () => {
  const server = await startServer()
  const agent = await server.principal('AGENT')
  await server.createJob({ target: { agent: { agentId: agent.id, message: 'work' } } })
  await server.advance(HOUR)
  await until(async () => (await scrape(server))['cronfire_outbox_depth{state="unclaimed"}'] === 1)
  await server.advance(10 * MINUTE)

  const metrics = await scrape(server)
  expect(metrics['cronfire_outbox_oldest_age_seconds{state="unclaimed"}']).toBeGreaterThanOrEqual(599)
  expect(metrics['cronfire_outbox_depth{state="due"}']).toBe(0)
})

test('subscribers are counted while they last', async () => {
  const server = await startServer()
  const subscription = server.subscribe('subscription { fireStatusChanged { cursor } }')
  await until(async () => (await scrape(server)).cronfire_subscribers === 1)
  await subscription.close()
  await eventually(async () => expect((await scrape(server)).cronfire_subscribers).toBe(0))
})
