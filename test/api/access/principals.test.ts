import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { codesOf, finished, finishNext, fireNext, newAgent, runNow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const UNAUTHENTICATED = [{ extensions: { code: 'UNAUTHENTICATED' } }]
const whoIs = (api) => api.raw('{ viewer { id role } }')

async function watching(api) {
  const subscription = api.subscribe('subscription { schedulerChanged { alive } }')
  await until(() => subscription.events[0])
  return subscription
}

test('principals are listed and changed, bad changes are named, and the last admin stays', async () => {
  const server = await startServer()
  const [agent, person] = [await newAgent(server), await server.principal('EDITOR')]
  const change = (id, input) =>
    server.attempt('updatePrincipal', { id, ...input }, 'principal { name maxLiveJobs maxFiresPerHour }')
  expect((await change(agent.id, { maxFiresPerHour: 5 })).principal).toEqual({
    name: 'agent',
    maxLiveJobs: 1000,
    maxFiresPerHour: 5,
  })
  await change(agent.id, { name: 'scout', maxLiveJobs: 3 })
  expect((await change(agent.id, { maxLiveJobs: null })).principal).toEqual({
    name: 'scout',
    maxLiveJobs: 1000,
    maxFiresPerHour: 5,
  })
  for (const [{ id }, bad] of [
    [agent, { role: 'ADMIN' }],
    [person, { role: 'AGENT' }],
    [agent, { name: ' ' }],
    [agent, { maxLiveJobs: -1 }],
    [person, { maxFiresPerHour: 1 }],
  ]) {
    expect((await change(id, bad)).userErrors).toMatchObject([
      { code: 'INVALID_INPUT', field: ['input', ...Object.keys(bad)] },
    ])
  }

  const subscription = await watching(person)
  await change(person.id, { role: 'VIEWER' })
  expect((await whoIs(person)).data.viewer.role).toBe('VIEWER')
  await until(() => subscription.ended)

  await server.mutate('revokePrincipal', { id: person.id })
  const roles = async (args) =>
    (await server.query(`{ principals(${args}) { nodes { role } } }`)).principals.nodes.map(({ role }) => role)
  expect(await roles('first: 9')).toEqual(['AGENT', 'ADMIN'])
  expect(await roles('includeRevoked: true')).toEqual(['VIEWER', 'AGENT', 'ADMIN'])
  expect(await roles('name: "scout", role: AGENT')).toEqual(['AGENT'])
  expect(codesOf(await server.attempt('rotateToken', { id: person.id }))).toEqual(['INVALID_INPUT'])

  const { id } = (await whoIs(server)).data.viewer
  expect(codesOf(await server.attempt('revokePrincipal', { id }))).toEqual(['FORBIDDEN'])
  expect(codesOf(await change(id, { role: 'EDITOR' }))).toEqual(['FORBIDDEN'])
})

test('a rotated token stops at once, jobs and claims stay, and no token is stored', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const { claimToken, job } = await agent.startRun()
  const [before, subscription] = [await agent.job(job.id), await watching(agent)]
  const { token } = await server.mutate('rotateToken', { id: agent.id }, 'token')
  expect((await whoIs(agent)).errors).toMatchObject(UNAUTHENTICATED)
  await until(() => subscription.ended)
  expect(await server.as(token).job(job.id)).toEqual(before)
  await server.as(token).mutate('recordRunResult', { claimToken, status: 'SUCCESS' })

  const stored = JSON.stringify([
    await server.sql('SELECT * FROM "Principal"'),
    await server.sql('SELECT * FROM "Fire"'),
  ])
  expect([token, agent.token, server.token, claimToken].filter((secret) => stored.includes(secret))).toEqual([])
})

test('revoking an agent ends its subscriptions and polls, and its fires skip with the right reason', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const [own, aimed] = [
    await agent.createJob({ target: agent.target }),
    await server.createJob({ target: agent.target }),
  ]
  const [ownWaiting, aimedWaiting] = [await runNow(server, own), await runNow(server, aimed)]
  const poll = agent.raw(`mutation {
    claimFires(input: { workerName: "w", startFingerprint: "f", labels: ["other"], waitSeconds: 300 }) { claims { message } }
  }`)
  const subscription = await watching(agent)

  await server.mutate('revokePrincipal', { id: agent.id })
  expect((await whoIs(agent)).errors).toMatchObject(UNAUTHENTICATED)
  await until(() => subscription.ended)
  expect(subscription.errors).toMatchObject(UNAUTHENTICATED)
  expect((await poll).data?.claimFires.claims ?? []).toEqual([])
  const fires = [
    await finished(server, ownWaiting),
    await finished(server, aimedWaiting),
    await finishNext(server, own),
    await finished(server, await until(async () => (await server.fires(aimed.id))[1])),
  ]
  expect(fires.map(({ result }) => `${result.status} ${result.reason}`)).toEqual([
    'SKIPPED PERMISSION',
    'SKIPPED TARGET_UNAVAILABLE',
    'SKIPPED PERMISSION',
    'SKIPPED TARGET_UNAVAILABLE',
  ])

  const person = await server.principal('EDITOR')
  const legacy = await person.createJob()
  await server.mutate('revokePrincipal', { id: person.id })
  expect((await finishNext(server, legacy)).result.status).toBe('SUCCESS')
})

test('maxLiveJobs counts an agent’s paused jobs and drafts, but no replacement, repeat or ended job', async () => {
  const server = await startServer()
  const agent = await newAgent(server, { maxLiveJobs: 3 })
  const job = { name: 'job', schedule: yearly(server), target: agent.target }
  await server.createJob(job)
  const paused = await agent.createJob({ enabled: false })
  await agent.mutate('duplicateCronJob', { id: paused.id })
  expect(codesOf(await agent.attempt('createCronJobs', { jobs: [job, job] }))).toEqual(['QUOTA_EXCEEDED'])
  const keyed = await agent.createJob({ ...job, dedupeKey: 'key' })

  expect(codesOf(await agent.attempt('createCronJob', { job }))).toEqual(['QUOTA_EXCEEDED'])
  expect(codesOf(await agent.attempt('createCronJob', { job, dryRun: true }))).toEqual(['QUOTA_EXCEEDED'])
  expect(codesOf(await agent.attempt('duplicateCronJob', { id: paused.id }))).toEqual(['QUOTA_EXCEEDED'])
  expect((await agent.createJob({ ...job, dedupeKey: 'key' })).id).toBe(keyed.id)
  const { id, version } = await update(agent, paused, { name: 'renamed' })
  await server.confirm('cancelCronJob', { id, expectedVersion: version })
  await agent.createJob()
  await server.mutate('updatePrincipal', { id: agent.id, maxLiveJobs: 4 })
  await agent.createJob()
})

test('past maxFiresPerHour fires are skipped until the hour has moved on; manual fires do not count', async () => {
  const server = await startServer()
  const agent = await newAgent(server, { maxFiresPerHour: 2 })
  const job = await agent.createJob({ schedule: { interval: { everySeconds: 20 * 60 } } })
  expect((await runNow(server, job)).result.status).toBe('SUCCESS')
  const outcomes = []
  for (let count = 0; count < 6; count++) outcomes.push((await fireNext(server, job)).result.reason ?? 'ran')
  expect(outcomes).toEqual(['ran', 'ran', 'QUOTA', 'ran', 'ran', 'QUOTA'])
  expect((await runNow(server, job)).result.status).toBe('SUCCESS')
  expect(await server.job(job.id)).toMatchObject({ runCount: 4, consecutiveSkips: 1, version: 1 })

  await server.mutate('updatePrincipal', { id: agent.id, maxFiresPerHour: null })
  const extra = await agent.createJob({ schedule: { once: { runAt: server.inMs(MINUTE) } } })
  expect((await fireNext(server, extra)).result.status).toBe('SUCCESS')
})
