import { expect, test } from 'vitest'
import { eventually, HOUR, MINUTE, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { startServer } from '../../support/server.ts'

const everyMinutes = (minutes) => ({ interval: { everySeconds: minutes * 60 } })
const outcomes = async (server, job) =>
  (await server.fires(job.id)).map(({ status, result }) => (result ? (result.reason ?? result.status) : status))
const diagnosisOf = async (server, job) => (await server.job(job.id, 'diagnosis { stage summary hint }')).diagnosis

/** Moves to the job's next occurrence, and waits until it is served. */
async function serveNext(server, job) {
  const { nextFireAt } = await server.job(job.id)
  await server.advanceTo(nextFireAt)
  await until(async () => (await server.job(job.id)).nextFireAt !== nextFireAt)
}

async function agentJob(server, job) {
  const agent = await server.principal('AGENT')
  return { agent, job: await server.createJob({ target: { agent: { agentId: agent.id, message: 'work' } }, ...job }) }
}

test.each([
  [1, ['OWNER_LOST', 'SUCCESS']],
  [15, ['SUCCESS', 'SUCCESS']],
])('with maxAttempts %i, a delivery cut off by a stop costs no later occurrence', async (maxAttempts, expected) => {
  const server = await startServer()
  const receiver = await startReceiver((_, response) => receiver.requests.length > 1 && response.end())
  const job = await server.createJob({ target: { webhook: { url: receiver.url } }, policy: { maxAttempts } })
  await serveNext(server, job)
  await until(() => receiver.requests.length === 1)
  await server.restart({ role: 'api' })
  await server.downFor(HOUR + MINUTE)
  await server.restart()
  await eventually(async () => expect(await outcomes(server, job)).toEqual(expected))
})

test('under ALLOW, a fire that queued behind a catch-up starts when that is over, whatever else is open', async () => {
  const server = await startServer()
  const policy = { missed: 'FIRE_ALL', overlap: 'ALLOW', claimTimeoutSeconds: 86_400 }
  const { agent, job } = await agentJob(server, { schedule: everyMinutes(10), policy })
  await server.downFor(15 * MINUTE)
  await until(async () => (await server.fires(job.id)).length === 1)
  await serveNext(server, job)
  await serveNext(server, job)
  const claim = async () => {
    const input = { workerName: 'w', startFingerprint: 'f', waitSeconds: 20 }
    return (await agent.mutate('claimFires', input, 'claims { claimToken }')).claims[0]
  }
  await agent.mutate('recordRunResult', { ...(await claim()), status: 'SUCCESS' })
  await claim()
  await claim()
  expect(await outcomes(server, job)).toEqual(['SUCCESS', 'RUNNING', 'RUNNING'])
})

test('under REPLACE, an agent that never comes is still diagnosed, and found offline', async () => {
  const server = await startServer()
  const { job } = await agentJob(server, { schedule: everyMinutes(25), policy: { overlap: 'REPLACE' } })
  for (let i = 0; i < 3; i++) await serveNext(server, job)
  expect(await diagnosisOf(server, job)).toMatchObject({
    stage: 'DELIVERY',
    summary: expect.stringContaining('no worker has come'),
  })
  await server.advance(11 * MINUTE)
  await eventually(async () =>
    expect(await outcomes(server, job)).toEqual(['CANCELLED', 'CANCELLED', 'TARGET_OFFLINE']),
  )
})

test('the diagnosis finds a stuck fire behind more skips than recentFires holds', async () => {
  const server = await startServer()
  const { job } = await agentJob(server, { schedule: everyMinutes(1) })
  for (let i = 0; i < 23; i++) await serveNext(server, job)
  expect(await diagnosisOf(server, job)).toMatchObject({
    stage: 'DELIVERY',
    hint: expect.stringContaining('Start the agent'),
  })
})

test('a lost fire is made up for once, even if two people asked', async () => {
  const server = await startServer()
  const receiver = await startReceiver((_, response) =>
    response.writeHead(receiver.requests.length > 1 ? 200 : 400).end(),
  )
  const job = await server.createJob({ target: { webhook: { url: receiver.url } } })
  await serveNext(server, job)
  const [{ id }] = await until(async () => (await outcomes(server, job))[0] === 'TARGET_ERROR' && server.fires(job.id))
  const { confirmation } = await server.mutate('retryFire', { id }, 'confirmation { id }')
  const { fire: retry } = await server.confirm('retryFire', { id })
  expect((await server.attempt('approveConfirmation', confirmation)).userErrors).toMatchObject([
    { code: 'INVALID_INPUT', message: expect.stringContaining(retry.id) },
  ])
  expect(await server.fire(id, 'retriedBy { id } availableActions')).toEqual({
    retriedBy: { id: retry.id },
    availableActions: [],
  })
})

test('a grant on a cancelled job can still be taken away', async () => {
  const server = await startServer()
  const [job, agent] = [await server.createJob(), await server.principal('AGENT')]
  const grant = { cronJobId: job.id, agentId: agent.id }
  await server.mutate('setGrant', { ...grant, level: 'READ' })
  await server.confirm('cancelCronJob', { id: job.id, expectedVersion: 2 })
  expect(await agent.job(job.id, 'status')).toEqual({ status: 'CANCELLED' })
  await server.mutate('setGrant', { ...grant, level: null })
  expect(await agent.job(job.id)).toBeNull()
})

test('downtime that the clock has jumped back over excuses no later silence', async () => {
  const server = await startServer()
  const { agent, job } = await agentJob(server, { schedule: everyMinutes(600) })
  await server.downFor(HOUR)
  await server.downFor(-HOUR)
  await server.confirm('runCronJobNow', { id: job.id, expectedVersion: 1 })
  await agent.mutate('claimFires', { workerName: 'w', startFingerprint: 'f', waitSeconds: 20 })
  await server.advance(6 * MINUTE)
  await eventually(async () => expect(await outcomes(server, job)).toEqual(['TIMEOUT']))
})
