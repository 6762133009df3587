import { expect, test } from 'vitest'
import { eventually, MINUTE, until } from '../../support/api.ts'
import { cancelJob, jobInput, startCleanServer, startSilentReceiver, webhook } from '../../support/jobs.ts'
import { codesOf, finished, letPass, newAgent, runNow, saveWorkflow } from '../../support/runs.ts'
import { signIn } from '../../support/tenants.ts'

const savePool = async (api, input) => (await api.mutate('savePool', input, 'pool { id name }')).pool
const expectLoad = (api, running, waiting) =>
  eventually(async () =>
    expect((await api.query('{ pools { running waiting } }')).pools).toEqual([{ running, waiting }]),
  )
const start = async (api, target, policy = {}) =>
  runNow(api, await api.createJob({ target, policy: { pool: 'db', ...policy } }))
const claimNext = (agent) => until(async () => (await agent.claim())[0])

test('webhooks, agents and steps share a pool in order of age, and waiting is no silence and holds up nobody else', async () => {
  const server = await startCleanServer()
  const [agent, receiver] = [await newAgent(server), await startSilentReceiver()]
  await savePool(server, { name: 'DB', maxRunning: 1 })
  const hook = (path) => webhook(`${receiver.url}/${path}`, { timeoutSeconds: 300 })
  await start(server, hook('first'))
  await receiver.request(0)
  const prompt = await start(server, agent.target, { claimTimeoutSeconds: 10, maxAttempts: 2 })
  const workflowId = await saveWorkflow(server, { one: hook('one'), two: hook('two') })
  await start(server, { workflow: { workflowId } })
  const last = await start(server, hook('last'))
  const free = await start(server, agent.target, { pool: null })
  expect((await claimNext(agent)).fire.id).toBe(free.id)
  await letPass(server, 2 * MINUTE)
  await expectLoad(server, 1, 3)
  expect((await server.fire(prompt.id, 'diagnosis { summary }')).diagnosis.summary).toBe(
    'The fire waits for its turn in the pool “DB”, which runs 1 at once.',
  )

  const claiming = agent.claim({ waitSeconds: 20 })
  receiver.requests[0].response.end()
  const [claim] = await claiming
  expect([claim.fire.id, receiver.requests.length]).toEqual([prompt.id, 1])
  // Between its tries it holds no place.
  await agent.report(claim, 'FAILED', { retryAfterSeconds: 600 })
  for (const index of [1, 2, 3]) (await receiver.request(index)).response.end()
  await finished(server, last)
  expect(receiver.requests.map(({ path }) => path)).toEqual(['/first', '/one', '/two', '/last'])
  await expectLoad(server, 0, 0)
})

test('a place comes back from a silent worker, a stop and a restart, and an absent worker takes none', async () => {
  const server = await startCleanServer()
  const [agent, absent, receiver] = [await newAgent(server), await newAgent(server), await startSilentReceiver()]
  await savePool(server, { name: 'db', maxRunning: 1 })
  await start(server, absent.target)
  await start(server, agent.target)
  const silent = await claimNext(agent)
  const stopped = await start(server, webhook(`${receiver.url}/stopped`))
  await letPass(server, 6 * MINUTE)
  await receiver.request(0)
  expect((await agent.heartbeat(silent)).stop).toBe(true)

  const cutOff = await start(server, webhook(`${receiver.url}/cut-off`))
  await server.confirm('stopFire', { id: stopped.id })
  await receiver.request(1)
  await server.restart()
  ;(await receiver.request(2)).response.end()
  await finished(server, cutOff)
  expect((await server.fire(cutOff.id, 'attempts { status error }')).attempts).toEqual([
    { status: 'UNKNOWN', error: 'the process that ran it stopped' },
    { status: 'SUCCESS', error: null },
  ])
  await expectLoad(server, 0, 1)
})

test('maxPerSecond spaces the starts of webhooks and claims alike, and a saved limit holds at once', async () => {
  const server = await startCleanServer()
  const [agent, receiver] = [await newAgent(server), await startSilentReceiver()]
  await savePool(server, { name: 'db', maxPerSecond: 0.01 })
  await start(server, webhook(receiver.url))
  ;(await receiver.request(0)).response.end()
  for (const target of [agent.target, agent.target, webhook(receiver.url)]) await start(server, target)
  expect(await agent.claim({ limit: 9 })).toEqual([])
  await server.advance(100_000)
  expect(await agent.claim({ limit: 9, waitSeconds: 20 })).toHaveLength(1)
  await expectLoad(server, 1, 2)
  await savePool(server, { name: 'db', maxRunning: 3 })
  await Promise.all([claimNext(agent), receiver.request(1)])
})

test('pools are checked, belong to one owner, and cannot be deleted from under a job', async () => {
  const server = await startCleanServer()
  const [agent, viewer] = [await newAgent(server, { shared: true }), await server.principal('VIEWER')]
  const [alice, bob] = [await signIn(server, 'alice'), await signIn(server, 'bob')]
  for (const limits of [{}, { maxRunning: 0 }, { maxPerSecond: 0 }, { name: ' ', maxRunning: 1 }]) {
    expect(codesOf(await server.attempt('savePool', { name: 'db', ...limits }))).toEqual(['INVALID_INPUT'])
  }
  expect(codesOf(await viewer.attempt('savePool', { name: 'db', maxRunning: 1 }))).toEqual(['FORBIDDEN'])
  const { id } = await savePool(server, { name: 'db', maxRunning: 1 })
  expect(await savePool(server, { name: ' DB ', maxRunning: 1 })).toEqual({ id, name: 'DB' })
  const hers = await savePool(alice, { name: 'db', maxRunning: 1 })
  const seen = 'query($id: ID!) { pools { id } pool(name: "db") { id } node(id: $id) { id } }'
  expect(await bob.query(seen, hers)).toEqual({ pools: [], pool: null, node: null })
  const create = (api, more) => api.attempt('createCronJob', { job: jobInput({ policy: { pool: 'db' }, ...more }) })
  expect((await create(bob, { target: agent.target })).userErrors).toMatchObject([
    { code: 'NOT_FOUND', field: ['input', 'job', 'policy', 'pool'] },
  ])
  expect([codesOf(await create(server, {})), codesOf(await bob.attempt('deletePool', { name: 'db' }))]).toEqual([
    ['INVALID_INPUT'],
    ['NOT_FOUND'],
  ])

  for (const api of [alice, alice]) await start(api, agent.target)
  const job = await server.createJob({ target: agent.target, policy: { pool: 'db' } })
  await runNow(server, job)
  expect(await agent.claim({ limit: 9 })).toHaveLength(2)
  expect(codesOf(await server.attempt('deletePool', { name: 'db' }))).toEqual(['IN_USE'])
  await cancelJob(server, await server.job(job.id))
  const saveStep = (pool) =>
    server.attempt('saveWorkflow', { name: 'flow', steps: [{ name: 'a', target: agent.target, policy: { pool } }] })
  const answers = [await saveStep('none'), await saveStep('Db'), await server.attempt('deletePool', { name: 'db' })]
  expect(answers.map(codesOf)).toEqual([['NOT_FOUND'], [], ['IN_USE']])
  await saveStep(null)
  await server.mutate('deletePool', { name: 'db' })
  expect(codesOf(await server.attempt('duplicateCronJob', { id: job.id }))).toEqual(['NOT_FOUND'])
  await server.mutate('deleteTenant', { key: 'alice' })
  await until(async () => (await server.sql('SELECT FROM "Pool"')).length === 0)
})
