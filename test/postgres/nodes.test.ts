import { expect, test } from 'vitest'
import { eventually, HOUR, until } from '../support/api.ts'
import { emptyDatabase, FIRE_EVENTS, hourlyJobs } from '../support/nodes.ts'
import { startReceiver } from '../support/receiver.ts'
import { startServer } from '../support/server.ts'

test('nodes that start together on an empty database all serve, with one schema and one admin', async () => {
  const database = await emptyDatabase()
  const nodes = await Promise.all([1, 2, 3, 4].map(() => startServer({ database })))

  const views = await Promise.all(
    nodes.map((node) => node.query('{ scheduler { nodes } principals { nodes { id } } webhookSigningSecret }')),
  )
  expect(views[0]).toMatchObject({ scheduler: { nodes: 4 }, principals: { nodes: [expect.anything()] } })
  for (const view of views) expect(view).toEqual(views[0])
})

test('three nodes deliver each of many due jobs once', async () => {
  const receiver = await startReceiver()
  const first = await startServer()
  const others = await Promise.all([1, 2].map(() => startServer({ database: first.database })))
  await hourlyJobs(first, 600, { webhook: { url: receiver.url } })

  await first.advance(HOUR)
  await Promise.all(others.map((node) => node.advance(0)))

  await eventually(async () =>
    expect(await first.sql('SELECT "resultStatus", count(*)::int FROM "Fire" GROUP BY 1')).toEqual([
      { resultStatus: 'SUCCESS', count: 600 },
    ]),
  )
  expect(receiver.requests).toHaveLength(600)
  expect(new Set(receiver.requests.map(({ body }) => body.data.cronJobId)).size).toBe(600)
})

test('no node leads: the others go on firing when the first one has left', async () => {
  const first = await startServer()
  const second = await startServer({ database: first.database })
  const job = await first.createJob()
  await first.stop()

  await second.advance(HOUR)

  await expect.poll(() => second.fires(job.id)).toMatchObject([{ result: { status: 'SUCCESS' } }])
  expect(await second.query('{ scheduler { nodes } }')).toEqual({ scheduler: { nodes: 1 } })
})

test('an API-only node fires nothing, and a scheduler-only node fires but serves no API', async () => {
  const api = await startServer({ role: 'api' })
  const job = await api.createJob()
  await api.advance(HOUR + HOUR / 2)
  expect(await api.job(job.id, 'overdue runCount')).toEqual({ overdue: true, runCount: 0 })
  expect(await api.query('{ scheduler { alive } }')).toEqual({ scheduler: { alive: false } })

  const scheduler = await startServer({ database: api.database, role: 'scheduler' })

  await expect.poll(() => api.fires(job.id)).toMatchObject([{ result: { status: 'SUCCESS' } }])
  expect(await api.query('{ scheduler { alive } }')).toEqual({ scheduler: { alive: true } })
  const statusOf = async (path) => (await fetch(scheduler.url + path)).status
  expect(await Promise.all(['/graphql', '/', '/healthz', '/readyz'].map(statusOf))).toEqual([404, 404, 200, 200])
})

test('subscribers on different nodes see what happens on all of them, in the same order', async () => {
  const receiver = await startReceiver()
  const first = await startServer()
  const nodes = [first, ...(await Promise.all([1, 2].map(() => startServer({ database: first.database }))))]
  const after = await first.eventCursor()
  const subscriptions = nodes.map((node) => node.subscribe(FIRE_EVENTS, { after }))

  const made = await Promise.all(
    [...nodes, ...nodes, ...nodes].map(async (node) => {
      const job = await node.createJob({ target: { webhook: { url: receiver.url } } })
      return (await node.confirm('runCronJobNow', { id: job.id, expectedVersion: 1 })).fire.id
    }),
  )

  const ended = ({ events }) => events.filter(({ to }) => to === 'FINISHED').map(({ fire }) => fire.id)
  await until(() => subscriptions.every((subscription) => ended(subscription).length === made.length))
  expect(ended(subscriptions[0]).sort()).toEqual(made.sort())
  for (const { events } of subscriptions) expect(events).toEqual(subscriptions[0].events)
})

test('an agent that waits at one node gets a fire made at another, and may report to either', async () => {
  const first = await startServer()
  const second = await startServer({ database: first.database, role: 'api' })
  const agent = await first.principal('AGENT')
  const job = await first.createJob({ target: { agent: { agentId: agent.id, message: 'work' } } })
  const input = { workerName: 'worker', startFingerprint: 'one', waitSeconds: 50 }
  const claiming = second.as(agent.token).mutate('claimFires', input, 'claims { claimToken }')

  await first.advance(HOUR)
  const [{ claimToken }] = (await claiming).claims
  await agent.mutate('recordRunResult', { claimToken, status: 'SUCCESS' })

  expect(await second.fires(job.id)).toMatchObject([{ result: { status: 'SUCCESS', source: 'AGENT' } }])
})

test('of two updates that race on different nodes exactly one wins', async () => {
  const first = await startServer()
  const second = await startServer({ database: first.database })
  const { id } = await first.createJob()

  const outcomes = await Promise.all(
    [first, second].map((node) => node.attempt('updateCronJob', { id, expectedVersion: 1, patch: { name: node.url } })),
  )

  expect(outcomes.flatMap(({ userErrors }) => userErrors)).toMatchObject([{ code: 'DRIFT' }])
})

test('a revocation on one node ends the subscription on another', async () => {
  const first = await startServer()
  const second = await startServer({ database: first.database })
  const viewer = await first.principal('VIEWER')
  const subscription = second.as(viewer.token).subscribe(FIRE_EVENTS, { after: await first.eventCursor() })
  await first.confirm('runCronJobNow', { id: (await first.createJob()).id, expectedVersion: 1 })
  await until(() => subscription.events.length > 0)

  await first.mutate('revokePrincipal', { id: viewer.id })

  await until(() => subscription.ended)
  expect(subscription.errors).toMatchObject([{ extensions: { code: 'UNAUTHENTICATED' } }])
})
