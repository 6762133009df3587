import { expect, test } from 'vitest'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  jobInput,
  outcomeOf,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'
import { letPass, newAgent, runNow, saveWorkflow } from '../../support/runs.ts'
import { jobsDueSoon, signIn, untilFires } from '../../support/tenants.ts'

test('live jobs and intervals are limited whoever asks, by defaults that an admin can change', async () => {
  const server = await startCleanServer()
  const [alice, model] = [await signIn(server, 'alice'), await signIn(server, 'alice', 'AGENT')]
  const quotas = async () => (await alice.query('{ tenant { maxLiveJobs minIntervalSeconds allowedTargets } }')).tenant
  expect(await quotas()).toEqual({ maxLiveJobs: 1000, minIntervalSeconds: 60, allowedTargets: ['MESSAGE', 'AGENT'] })
  const create = async (api, job, dryRun = false) =>
    codesOf(await api.attempt('createCronJob', { job: jobInput(job), dryRun }))
  const cron = (expression) => ({ schedule: { cron: { expression, timezone: 'Europe/Berlin' } } })
  const every = (everySeconds) => ({ schedule: { interval: { everySeconds } } })
  for (const job of [every(59), cron('0,30 0 9 1 1 *'), cron('0,59 0,59 * * * *')]) {
    expect(await create(model, job)).toEqual(['QUOTA_EXCEEDED'])
  }
  for (const job of [every(60), cron('* * * * *'), { ...every(1), maxRuns: 1 }])
    expect(await create(model, job, true)).toEqual([])

  const hourly = await alice.createJob()
  await server.mutate('saveTenantDefaults', { maxLiveJobs: 2, minIntervalSeconds: 86_400 })
  await server.mutate('saveTenant', { key: 'alice', maxLiveJobs: 3 })
  expect(await quotas()).toMatchObject({ maxLiveJobs: 3, minIntervalSeconds: 86_400 })
  const update = async (patch) =>
    codesOf(await server.attempt('updateCronJob', { id: hourly.id, expectedVersion: 1, dryRun: true, patch }))
  expect([await update({ name: 'kept' }), await update(every(7200))]).toEqual([[], ['QUOTA_EXCEEDED']])
  expect(codesOf(await server.attempt('duplicateCronJob', { id: hourly.id }))).toEqual(['QUOTA_EXCEEDED'])

  const daily = cron('0 9 * * *')
  const racing = await Promise.all([alice, model, server.inTenant('alice'), alice].map((api) => create(api, daily)))
  expect(racing.flat()).toEqual(['QUOTA_EXCEEDED', 'QUOTA_EXCEEDED'])
  await cancelJob(alice, hourly)
  await server.mutate('saveTenant', { key: 'alice', maxLiveJobs: null })
  expect([await create(alice, daily), await create(await signIn(server, 'bob'), daily)]).toEqual([
    ['QUOTA_EXCEEDED'],
    [],
  ])
})

test('past maxFiresPerHour fires are skipped, and usage counts them also once their job is deleted', async () => {
  const server = await startCleanServer()
  const pool = await newAgent(server, { shared: true })
  await server.mutate('saveTenant', { key: 'alice', maxFiresPerHour: 3 })
  const [alice, bob] = [
    await signIn(server, 'alice', 'EDITOR', { expiresInSeconds: 86_400 }),
    await signIn(server, 'bob'),
  ]
  const slow = await alice.createJob({ target: pool.target, enabled: false })
  await runNow(alice, slow)
  const [claim] = await pool.claim()
  const [job] = await jobsDueSoon(server, alice, 3)
  await jobsDueSoon(server, bob, 4)
  await server.advance(MINUTE)
  await untilFires(server, 8)
  await pool.report(claim, 'PARTIAL')
  const refused = await runNow(alice, job)
  expect(outcomeOf(refused)).toBe('SKIPPED QUOTA')
  expect((await alice.fire(refused.id, 'diagnosis { summary }')).diagnosis.summary).toContain('its tenant')
  await server.advance(HOUR + MINUTE)
  expect(outcomeOf(await runNow(alice, job))).toBe('SUCCESS')

  const usage = async () =>
    (await server.query('{ tenants { nodes { key usage { fires success partial skipped runSeconds } } } }')).tenants
      .nodes
  const before = await usage()
  expect(before).toMatchObject([
    { key: 'bob', usage: { fires: 4, success: 4, runSeconds: 0 } },
    { key: 'alice', usage: { fires: 6, success: 3, partial: 1, skipped: 2 } },
  ])
  expect(before[1].usage.runSeconds).toBeGreaterThanOrEqual(60)
  for (const each of [slow, job]) await alice.mutate('deleteCronJob', { id: (await cancelJob(alice, each)).id })
  expect(await usage()).toEqual(before)
})

test('maxRunning holds back claims, deliveries and runs until there is room, and holds up no other tenant', async () => {
  const server = await startCleanServer({ tenantWebhookAllow: ['127.0.0.1'] })
  const [pool, receiver] = [await newAgent(server, { shared: true }), await startSilentReceiver()]
  await server.mutate('saveTenant', { key: 'alice', maxRunning: 2, allowedTargets: ['AGENT', 'WEBHOOK', 'WORKFLOW'] })
  const [alice, bob] = [await signIn(server, 'alice'), await signIn(server, 'bob')]
  await jobsDueSoon(server, alice, 3, { target: pool.target })
  await jobsDueSoon(server, bob, 3, { target: pool.target })
  await server.advance(MINUTE)
  await untilFires(server, 6)
  const claim = async () =>
    (await pool.mutate('claimFires', { ...pool.worker, limit: 10 }, 'claims { tenant claimToken }')).claims
  const claims = await claim()
  expect(claims.map(({ tenant }) => tenant)).toEqual(['alice', 'bob', 'alice', 'bob', 'bob'])

  const workflowId = await saveWorkflow(alice, {
    one: webhook(`${receiver.url}/one`),
    two: webhook(`${receiver.url}/two`),
  })
  for (const target of [{ workflow: { workflowId } }, webhook(`${receiver.url}/last`)]) {
    await runNow(alice, await alice.createJob({ target }))
  }
  const states = async () =>
    (await server.sql(`SELECT state FROM "Task" WHERE "agentId" IS NULL ORDER BY id`)).map(({ state }) => state)
  expect([await claim(), await states()]).toEqual([[], ['WAITING', 'WAITING']])
  // Places go in order of age, whatever the target.
  await pool.report(claims[0])
  const third = await until(async () => (await claim())[0])
  expect([third.tenant, await states()]).toEqual(['alice', ['WAITING', 'WAITING']])
  await pool.report(third)
  for (const index of [0, 1]) {
    const { response } = await receiver.request(index)
    expect(await states()).toEqual(['SENDING', 'WAITING'])
    response.end()
  }
  await receiver.request(2)
  await runNow(alice, await alice.createJob({ target: pool.target }))
  expect([await claim(), receiver.requests.map(({ path }) => path)]).toEqual([[], ['/one', '/two', '/last']])
  await server.mutate('saveTenant', { key: 'alice', maxRunning: null })
  expect(await until(async () => (await claim())[0])).toMatchObject({ tenant: 'alice' })
})

test('work that is heard from after its timeout goes on only as far as maxRunning has room', async () => {
  const server = await startCleanServer()
  const pool = await newAgent(server, { shared: true })
  await server.mutate('saveTenant', { key: 'alice', maxRunning: 2 })
  await jobsDueSoon(server, await signIn(server, 'alice'), 3, { target: pool.target })
  await server.advance(MINUTE)
  await untilFires(server, 3)
  const silent = await pool.claim({ limit: 3 })
  await letPass(server, 6 * MINUTE)
  // The third fire is offered once a loop has given it the freed place.
  expect([silent.length, (await pool.claim({ limit: 3, waitSeconds: 30 })).length]).toEqual([2, 1])

  const answers = await Promise.all(silent.map((claim) => pool.heartbeat(claim)))
  expect(answers.map(({ stop }) => stop).sort()).toEqual([false, true])
  expect(await server.sql(`SELECT FROM "Task" WHERE state = 'CLAIMED'`)).toHaveLength(2)
  const stopped = silent[answers.findIndex(({ stop }) => stop)]
  expect((await pool.report(stopped)).fire.lateResult.status).toBe('SUCCESS')
})
