import { expect, test } from 'vitest'
import { HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  onceAt,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, fireNext, letPass, newAgent, runNow, yearly } from '../../support/runs.ts'

const every = (everySeconds) => ({ interval: { everySeconds } })
const healthOf = (server, job) => server.job(job.id, 'failing diagnosis { summary hint }')

test('a job whose fires a present worker never takes needs attention, until it takes one', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, schedule: every(20) })
  for (let fires = 0; fires < 4; fires++) {
    expect((await healthOf(server, job)).failing).toBe(false)
    await fireNext(server, job)
    await agent.claim({ labels: ['other'] })
  }
  await letPass(server, 0)
  expect(await healthOf(server, job)).toMatchObject({
    failing: true,
    diagnosis: { hint: expect.stringMatching('labels') },
  })
  await agent.claim({ waitSeconds: 20 })
  expect((await healthOf(server, job)).failing).toBe(false)
})

test('a job whose runs REPLACE always stops needs attention, until one ends by itself', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), policy: { overlap: 'REPLACE' } })
  for (let fires = 0; fires < 4; fires++) {
    expect((await healthOf(server, job)).failing).toBe(false)
    await fireNext(server, job)
    await receiver.request(fires)
  }
  expect(await healthOf(server, job)).toMatchObject({
    failing: true,
    diagnosis: { hint: expect.stringMatching('overlap') },
  })
  receiver.requests[3].response.end()
  await until(async () => !(await healthOf(server, job)).failing)
})

test('what a runner’s absence cost is not held against the run that it comes back for', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, schedule: every(120), policy: { missed: 'FIRE_ALL' } })
  for (let fires = 0; fires < 6; fires++) await fireNext(server, job)
  expect((await healthOf(server, job)).failing).toBe(true)
  await agent.claim({ waitSeconds: 20 })
  expect((await healthOf(server, job)).failing).toBe(false)
})

test('a once job that its worker missed needs attention', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const schedule = onceAt(server.inMs(SECOND))
  const job = await server.createJob({ target: agent.target, schedule, policy: { missed: 'SKIP' } })
  await fireNext(server, job)
  await letPass(server, 2 * MINUTE)
  expect(await agent.claim()).toEqual([])
  expect(await server.job(job.id, 'status failing')).toEqual({ status: 'FAILED', failing: true })
})

test('behind a manual fire that nobody claims, the newest occurrence waits, and none is run stale', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, schedule: every(600), policy: { missed: 'SKIP' } })
  await runNow(server, job)
  for (let fires = 0; fires < 2; fires++) await fireNext(server, job)
  await expectFires(server, job, ['PENDING', 'SKIPPED MISSED', 'PENDING'])
  await letPass(server, 2 * MINUTE)
  await agent.report((await agent.claim())[0])
  await until(async () => (await agent.claim()).length === 0 && (await server.fires(job.id))[2].result)
  await expectFires(server, job, ['SUCCESS', 'SKIPPED MISSED', 'SKIPPED MISSED'])
})

test('late successes never pause a job, and call off a retry that has not begun', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const policy = { pauseAfterLosses: 2, pauseAfterSeconds: 0 }
  const job = await server.createJob({ target: agent.target, policy })
  for (let fires = 0; fires < 2; fires++) {
    await fireNext(server, job)
    const [claim] = await agent.claim({ waitSeconds: 20 })
    await server.advance(6 * MINUTE)
    await finished(server, claim.fire)
    const { fire: retry } = await server.confirm('retryFire', { id: claim.fire.id })
    await agent.report(claim, 'SUCCESS')
    expect((await server.fire(retry.id)).result).toMatchObject({ status: 'SKIPPED', reason: 'CANCELLED' })
  }
  await expectJob(server, job, { status: 'ACTIVE' })
  expect(await healthOf(server, job)).toMatchObject({ failing: false, diagnosis: { hint: null } })
})

test('after the clock has been corrected, a job’s last fire is not one from the future', async () => {
  const server = await startCleanServer()
  const job = await server.createJob({ schedule: every(600) })
  await server.downFor(2 * HOUR)
  await expectFires(server, job, ['SUCCESS'])
  await server.downFor(-2 * HOUR)
  await expectJob(server, job, { nextFireAt: job.nextFireAt })
  const { id } = await fireNext(server, job)
  expect(await server.job(job.id, 'lastFire { id }')).toEqual({ lastFire: { id } })
})

test('a digest names the failed jobs that it has no line for', async () => {
  const server = await startCleanServer()
  const [agent, slack] = [await newAgent(server), await startReceiver()]
  await server.mutate('saveChannel', { name: 'ops', url: slack.url, format: 'SLACK' })
  const names = Array.from({ length: 30 }, (_, index) => `job ${index}!`)
  const schedule = yearly(server)
  await createJobs(
    server,
    names.map((name) => ({ name, schedule, target: agent.target })),
  )
  await server.advance(MINUTE)
  await until(async () => (await server.query('{ scheduler { openFires } }')).scheduler.openFires === 30)
  await agent.claim({ limit: 30 })
  await agent.claim({ startFingerprint: 'second start' })
  const { text } = (await until(() => slack.requests[0])).body
  expect(names.filter((name) => !text.includes(name))).toEqual([])
})
