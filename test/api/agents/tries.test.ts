import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { expectFires, startCleanServer, startStatusReceiver, webhook } from '../../support/jobs.ts'
import { codesOf, finished, fireNext, letPass, newAgent, notificationsOf, runNow, yearly } from '../../support/runs.ts'

const ATTEMPTS = 'attempts { number startedAt finishedAt status error output }'
const attemptsOf = async (api, { id }) => (await api.fire(id, ATTEMPTS)).attempts
const claimNext = (agent) =>
  until(async () => (await agent.mutate('claimFires', agent.worker, 'claims { claimToken attempt }')).claims[0])
const secondsUntilRetry = async (server, fire) => {
  const { attempts, delivery } = await server.fire(fire.id, `${ATTEMPTS} delivery { nextAttemptAt }`)
  return (Date.parse(delivery.nextAttemptAt) - Date.parse(attempts.at(-1).finishedAt)) / 1000
}

test('a failure is tried again after its delay, only the last is a loss, and an earlier try settles nothing', async () => {
  const server = await startCleanServer()
  const [agent, viewer] = [await newAgent(server), await server.principal('VIEWER')]
  const first = await agent.startRun({ policy: { maxAttempts: 3, retryDelaySeconds: 600, claimTimeoutSeconds: 90 } })
  const { fire, job } = first
  const fail = () => agent.report(first, 'FAILED', { summary: 'secret one', output: { n: 1 } })
  expect([...(await Promise.all([fail(), fail()])), await fail()].map(codesOf)).toEqual([[], [], []])
  expect(Math.floor((await secondsUntilRetry(server, fire)) / 31)).toBeOneOf([19, 20])

  // The wait is no silence, and no wait for a claim.
  await letPass(server, 9 * MINUTE)
  expect(await agent.claim()).toEqual([])
  const { diagnosis } = await viewer.fire(fire.id, 'diagnosis { summary }')
  expect(diagnosis.summary).toBe('The fire has failed 1 try (its worker reported FAILED), and will be tried again.')
  await server.advance(2 * MINUTE)
  const second = await claimNext(agent)
  const stale = [await agent.report(first), await agent.release(first), await agent.heartbeat(first)]
  expect([second.attempt, stale.flatMap(codesOf), stale[2].stop]).toEqual([2, Array(3).fill('CLAIM_LOST'), true])
  await fail()
  expect(await attemptsOf(server, fire)).toMatchObject([{ status: 'FAILED' }, { number: 2, finishedAt: null }])

  await agent.report(second, 'FAILED', { summary: 'secret two', retryAfterSeconds: 7 })
  expect([await secondsUntilRetry(server, fire), await notificationsOf(server)]).toEqual([7, []])
  await server.advance(7000)
  await agent.report(await claimNext(agent), 'FAILED', { summary: 'secret three' })
  const attempts = await attemptsOf(server, fire)
  expect(attempts.map(({ error, output }) => [error, output])).toEqual([
    ['secret one', { n: 1 }],
    ['secret two', null],
    ['secret three', null],
  ])
  const times = attempts.flatMap(({ startedAt, finishedAt }) => [startedAt, finishedAt])
  expect(times).toEqual(times.toSorted())
  expect(JSON.stringify(await attemptsOf(viewer, fire))).not.toMatch(/secret|"n"/)
  expect(await server.fire(fire.id)).toMatchObject({ result: { status: 'FAILED' }, lateResult: null })
  expect([(await server.job(job.id)).consecutiveFailures, (await notificationsOf(server)).length]).toEqual([1, 1])

  await server.confirm('cancelCronJob', { id: job.id, expectedVersion: (await server.job(job.id)).version })
  await server.mutate('deleteCronJob', { id: job.id })
  expect(await server.sql('SELECT FROM "Try"')).toEqual([])
})

test('there is no other try by default, after a final failure, or where the work may have been done', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const policy = { maxAttempts: 5 }
  const cases = [
    [{}, 'FAILED'],
    [policy, 'FAILED', { final: true }],
    [policy, 'TIMEOUT'],
    [policy, 'UNKNOWN'],
  ]
  for (const [policy, status, rest] of cases) {
    expect((await agent.report(await agent.startRun({ policy }), status, rest)).fire.result.status).toBe(status)
  }
  const silent = await agent.startRun({ policy })
  await letPass(server, 6 * MINUTE)
  expect((await agent.report(silent, 'FAILED')).fire.result.status).toBe('TIMEOUT')
  expect(await server.sql('SELECT FROM "Try" UNION ALL SELECT FROM "Task"')).toEqual([])
})

test('a try that no worker comes for leaves the fire FAILED, at the next occurrence or the claim timeout', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const hourly = { interval: { everySeconds: 3600, startAt: server.inMs(MINUTE) } }
  const overtaken = await agent.startRun({ schedule: hourly, policy: { maxAttempts: 2, claimTimeoutSeconds: 9000 } })
  const offline = await agent.startRun({ policy: { maxAttempts: 2, claimTimeoutSeconds: 120 } })
  for (const claim of [overtaken, offline]) await agent.report(claim, 'FAILED', { retryAfterSeconds: 0 })
  await until(async () => (await server.sql(`SELECT FROM "Task" WHERE state = 'OFFERED'`)).length === 2)
  await server.advance(60 * MINUTE)
  await expectFires(server, overtaken.job, ['FAILED', 'PENDING'])
  expect((await finished(server, offline.fire)).result).toMatchObject({
    status: 'FAILED',
    summary: expect.stringContaining('no claim'),
  })
  expect(await attemptsOf(server, offline.fire)).toHaveLength(1)
})

test('a fire that is handed back spends no try, unless it has begun or its job was paused meanwhile', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const handBack = ({ claimToken }) => agent.attempt('releaseFire', { claimToken, unstarted: true })
  const first = await agent.startRun()
  expect(codesOf(await handBack(first))).toEqual([])
  expect(await attemptsOf(server, first.fire)).toEqual([])
  const second = await claimNext(agent)
  expect([second.attempt, codesOf(await handBack(first))]).toEqual([1, ['NOT_FOUND']])
  await agent.heartbeat(second, true)
  expect(codesOf(await handBack(second))).toEqual(['INVALID_INPUT'])

  const paused = await agent.startRun()
  await server.mutate('setCronJobEnabled', { id: paused.job.id, enabled: false })
  await handBack(paused)
  await expectFires(server, paused.job, ['SKIPPED CANCELLED'])
})

test("a webhook's tries are kept too, and a fire that needs only one stores none", async () => {
  const server = await startCleanServer()
  const receiver = await startStatusReceiver()
  const plain = await runNow(server, await server.createJob({ target: webhook(`${receiver.url}/200`) }))
  await finished(server, plain)
  expect(await attemptsOf(server, plain)).toMatchObject([{ number: 1, status: 'SUCCESS', error: null }])
  expect(await server.sql('SELECT FROM "Try"')).toEqual([])

  const policy = { maxAttempts: 3, retryDelaySeconds: 100, maxRetryDelaySeconds: 150 }
  const target = webhook(`${receiver.url}/500`)
  const fire = await fireNext(server, await server.createJob({ schedule: yearly(server), target, policy }))
  for (const [index, least] of [100, 150].entries()) {
    await until(async () => (await attemptsOf(server, fire))[index]?.finishedAt)
    const wait = await secondsUntilRetry(server, fire)
    expect([wait >= least, wait <= least + 30]).toEqual([true, true])
    await server.advance(wait * 1000)
  }
  await finished(server, fire)
  const failed = { status: 'FAILED', error: expect.stringContaining('500') }
  expect(await attemptsOf(server, fire)).toMatchObject([1, 2, 3].map((number) => ({ number, ...failed })))
})
