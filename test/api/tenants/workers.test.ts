import { Webhook } from 'standardwebhooks'
import { expect, onTestFinished, test } from 'vitest'
import { startAgent } from '../../../src/client/index.ts'
import { defineAction } from '../../../src/index.ts'
import { MINUTE, until } from '../../support/api.ts'
import { codesOf, jobInput, outcomeOf, webhook } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, newAgent, runNow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { jobsDueSoon, signIn, untilFires } from '../../support/tenants.ts'

test('one pool answers into each user’s conversation, and sees only the fires that it claims', async () => {
  const server = await startServer()
  const pool = await newAgent(server, { shared: true })
  const [alice, model] = [await signIn(server, 'alice'), await signIn(server, 'alice', 'AGENT')]
  const bob = await signIn(server, 'bob')
  expect(await model.query('{ sharedAgents { id } }')).toEqual({ sharedAgents: [{ id: pool.id }] })
  const ask = (message) => ({ labels: ['chat'], target: { agent: { agentId: pool.id, message, replyTo: 'chat' } } })
  const [hers, his, failing] = [
    await model.createJob(ask('summary')),
    await bob.createJob(ask('output')),
    await bob.createJob(ask('fail')),
  ]
  const { confirmation } = await model.mutate(
    'runCronJobNow',
    { id: hers.id, expectedVersion: 1 },
    'confirmation { id }',
  )
  const fires = [(await alice.approve(confirmation.id)).fire, await runNow(bob, his), await runNow(bob, failing)]
  expect([await pool.fire(fires[0].id), await pool.job(hers.id)]).toEqual([null, null])
  expect(await alice.job(hers.id, 'grants { agent { id } }')).toEqual({ grants: [{ agent: { id: model.id } }] })

  const handler = ({ tenant, labels, message }) => ({
    status: message === 'fail' ? 'FAILED' : 'SUCCESS',
    summary: message === 'output' ? undefined : `${labels} for ${tenant}`,
    output: { tenant },
  })
  const worker = startAgent({ url: server.url, token: pool.token, handler, waitSeconds: 0 })
  onTestFinished(() => worker.stop({ graceSeconds: 0 }))
  const [answered] = await Promise.all(fires.map((fire) => finished(server, fire)))
  const workerFor = async (api) => (await api.fire(answered.id, 'workerName')).workerName
  expect(await Promise.all([alice, model, server.inTenant('alice')].map(workerFor))).toEqual([
    null,
    null,
    expect.any(String),
  ])
  const own = await model.createJob({ target: { agent: { agentId: model.id, message: 'mine' } } })
  const ownFire = await runNow(alice, own)
  await model.mutate('claimFires', { workerName: 'laptop', startFingerprint: 'first' })
  expect(await alice.fire(ownFire.id, 'workerName')).toEqual({ workerName: 'laptop' })
  const chat = async (api) =>
    (await api.query('{ messages(conversationId: "chat") { nodes { id text } } }')).messages.nodes
  expect(await chat(alice)).toEqual([{ id: answered.messageId, text: 'chat for alice' }])
  expect([await chat(bob), await chat(server), await chat(pool)]).toMatchObject([
    [{ text: '{"tenant":"bob"}' }],
    [],
    [],
  ])
  expect(
    await pool.fire(answered.id, 'cronJob { recentFires { id } tenant { key liveJobs usage { fires } } }'),
  ).toEqual({
    cronJob: { recentFires: [], tenant: { key: 'alice', liveJobs: null, usage: null } },
  })
  const { cronJob } = await pool.fire(answered.id, 'cronJob { diagnosis { summary } }')
  expect(cronJob.diagnosis.summary).toContain('no fire that you can see')
  expect(await pool.query('{ cronJobs { totalCount } fires { nodes { id } } }')).toEqual({
    cronJobs: { totalCount: 0 },
    fires: { nodes: [] },
  })

  await server.mutate('updatePrincipal', { id: pool.id, shared: false })
  expect(outcomeOf(await runNow(bob, his))).toBe('SKIPPED TARGET_UNAVAILABLE')
  expect(codesOf(await bob.attempt('createCronJob', { job: jobInput(ask('more')) }))).toEqual(['NOT_FOUND'])
})

test('tenants and the service take turns at a shared agent, and a repeated report stores one answer', async () => {
  const server = await startServer()
  const pool = await newAgent(server, { shared: true })
  const target = { agent: { agentId: pool.id, message: 'work', replyTo: 'chat' } }
  for (const [key, count] of [
    ['many', 30],
    ['one', 1],
    ['two', 2],
  ]) {
    await jobsDueSoon(server, await signIn(server, key), count, { target })
  }
  await jobsDueSoon(server, server, 2, { target })
  await server.advance(MINUTE)
  await untilFires(server, 35)
  const claim = async (limit) =>
    (await pool.mutate('claimFires', { ...pool.worker, limit }, 'claims { tenant claimToken }')).claims
  const claims = []
  for (const limit of [1, 1, 1, 1, 1, 6, 100]) claims.push(...(await claim(limit)))
  const rounds = [['many', 'one', 'two', null], ['many', 'two', null], Array(28).fill('many')]
  expect(claims.map(({ tenant }) => tenant)).toEqual(rounds.flat())

  await Promise.all([1, 2].map(() => pool.report(claims[0], 'SUCCESS', { summary: 'done' })))
  expect(await server.sql('SELECT text FROM "Message"')).toEqual([{ text: 'done' }])
})

test('a tenant’s webhooks, pushes and actions name it, are signed with its secret, and keep to its own allow list', async () => {
  const actions = [defineAction({ name: 'whose', run: (_, { tenant }) => tenant })]
  const server = await startServer({ actions, tenantWebhookAllow: ['127.0.0.1'] })
  const { url, requests } = await startReceiver(({ path }, response) =>
    response.writeHead(path === '/bad' ? 400 : 200).end(),
  )
  const [alice, inside] = [await signIn(server, 'alice'), server.inTenant('alice')]
  const create = (target) => alice.attempt('createCronJob', { job: jobInput({ target }) })
  expect([codesOf(await create(webhook(url))), await alice.query('{ actions { name } }')]).toEqual([
    ['FORBIDDEN'],
    { actions: [] },
  ])
  await server.mutate('saveTenant', { key: 'alice', allowedTargets: ['WEBHOOK', 'ACTION'] })
  const run = async (api, job) => finished(api, await runNow(api, job))
  expect((await run(alice, await alice.createJob({ target: { action: { name: 'whose' } } }))).result.output).toBe(
    'alice',
  )

  await inside.mutate('saveChannel', { name: 'ops', url: `${url}/hers` })
  await server.mutate('saveChannel', { name: 'ops', url: `${url}/ours` })
  const job = await alice.createJob({ target: webhook(`${url}/bad`) })
  await run(alice, job)
  await until(() => requests[1])
  const secretOf = async (api) => (await api.query('{ webhookSigningSecret }')).webhookSigningSecret
  const [hers, ours] = [await secretOf(inside), await secretOf(server)]
  const verify = (secret, { raw, headers }) => new Webhook(secret).verify(raw, headers)
  expect(requests.map(({ path }) => path)).toEqual(['/bad', '/hers'])
  expect(requests.map((request) => verify(hers, request))).toMatchObject([
    { data: { tenant: 'alice' } },
    { data: { count: 1 } },
  ])
  expect(() => verify(ours, requests[0])).toThrow()

  await inside.query('mutation { rotateWebhookSigningSecret { secret } }')
  await run(alice, job)
  for (const secret of [hers, await secretOf(inside)]) verify(secret, requests[2])
  expect([await secretOf(server), (await secretOf(inside)) === hers]).toEqual([ours, false])

  await server.restart({ tenantWebhookAllow: [] })
  await run(server, await server.createJob({ target: webhook(url) }))
  expect(requests[3].body.data).not.toHaveProperty('tenant')
  expect(outcomeOf(await run(alice, job))).toBe('SKIPPED TARGET_UNAVAILABLE')
  expect(codesOf(await create(webhook(url)))).toEqual(['INVALID_INPUT'])
  expect(codesOf(await inside.attempt('saveChannel', { name: 'ops', url }))).toEqual(['INVALID_INPUT'])
  expect(requests).toHaveLength(4)
})

test('a tenant that is deleted just after a claim costs the worker none of the claims', async () => {
  const server = await startServer()
  const pool = await newAgent(server, { shared: true })
  for (const key of ['alice', 'bob']) {
    const user = await signIn(server, key)
    await runNow(user, await user.createJob({ name: key, target: { agent: { agentId: pool.id, message: 'Go' } } }))
  }
  const eraseAlice = `DELETE FROM "Lineage" WHERE "tenantId" = (SELECT id FROM "Tenant" WHERE key = 'alice')`
  server.app.services.db.observers.add(({ name }) => name === 'claim' && server.sql(eraseAlice))

  const input = { workerName: 'worker', startFingerprint: 'first', limit: 2 }
  const { claims } = await pool.mutate('claimFires', input, 'claims { fire { cronJob { name } } }')
  expect(claims.map(({ fire }) => fire.cronJob.name).sort()).toEqual(['alice', 'bob'])
})
