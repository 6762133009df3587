import { expect, test } from 'vitest'
import { DAY, HOUR, MINUTE, until } from '../../support/api.ts'
import { codesOf, finished, fireNext, letPass, newAgent, notificationsOf, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const GO_ON = { stop: false, userErrors: [] }
const STOP = { stop: true, userErrors: [] }
const WEDGED = { status: 'UNKNOWN', source: 'SYSTEM', reason: 'WEDGED' }
const OFFLINE = { status: 'SKIPPED', source: 'SYSTEM', reason: 'TARGET_OFFLINE' }
/** Lets a test stride through hours without a heartbeat every five minutes. */
const patient = { silenceTimeoutSeconds: 30 * 86_400 }

/** The run is still open two minutes before `ms` are over, and has ended two minutes after. */
async function endsAfter(server, fire, ms) {
  await letPass(server, ms - 2 * MINUTE)
  expect((await server.fire(fire.id)).result).toBeNull()
  await server.advance(4 * MINUTE)
  return (await finished(server, fire)).result
}

/** Makes a call as the agent, and waits until the server has noted it. */
async function call(server, agent) {
  const before = server.now()
  await agent.claim({ labels: ['none of its jobs'] })
  const seen = 'SELECT FROM "WorkerPresence" WHERE "agentId" = $1 AND "seenAt" >= $2'
  await until(async () => (await server.sql(seen, [agent.id, new Date(+before - MINUTE)])).length > 0)
}

test('a six-hour run that keeps working keeps its claim, while a wedged one is released at two hours', {
  tags: 'long',
  timeout: 3 * MINUTE,
}, async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const [working, wedged] = [await agent.startRun(), await agent.startRun()]
  await agent.heartbeat(wedged, true)
  const replies = new Map()
  for (let minutes = 3.5; minutes < 365; minutes += 3.5) {
    await letPass(server, 3.5 * MINUTE)
    expect(await agent.heartbeat(working, true)).toEqual(GO_ON)
    const reply = await agent.heartbeat(wedged)
    replies.set(minutes, codesOf(reply)[0] ?? (reply.stop ? 'stop' : 'go on'))
  }
  expect([7, 10.5, 115.5, 122.5].map((minutes) => replies.get(minutes))).toEqual([
    'go on',
    'stop',
    'stop',
    'CLAIM_LOST',
  ])
  expect((await server.fire(wedged.fire.id)).result).toMatchObject(WEDGED)
  expect((await agent.report(working)).fire.result).toMatchObject({ status: 'SUCCESS', source: 'AGENT' })
  expect(await agent.claim()).toEqual([])
})

test('five silent minutes are a TIMEOUT, and what comes later changes nothing but lateResult', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const claim = await agent.startRun()
  await letPass(server, 3 * MINUTE)
  await agent.heartbeat(claim)
  const timeout = await endsAfter(server, claim.fire, 5 * MINUTE)
  expect(timeout).toMatchObject({ status: 'TIMEOUT', source: 'SYSTEM', reason: 'TIMEOUT' })
  const [fire, job] = [await server.fire(claim.fire.id), await server.job(claim.job.id)]
  expect(fire.delivery.status).toBe('DELIVERED')
  expect(job).toMatchObject({ status: 'ACTIVE', consecutiveFailures: 1 })

  expect(await agent.heartbeat(claim, true)).toEqual(GO_ON)
  expect((await agent.release(claim)).fire).toEqual(fire)
  expect(await agent.heartbeat(claim, true)).toMatchObject({ stop: true, userErrors: [{ code: 'CLAIM_LOST' }] })
  const late = await agent.report(claim, 'SUCCESS', { summary: 'at last', output: 7 })
  expect(codesOf(late)).toEqual(['CLAIM_LOST'])
  const lateResult = { status: 'SUCCESS', source: 'AGENT', reason: null, summary: 'at last', output: 7 }
  expect(await server.fire(fire.id)).toEqual({ ...fire, lateResult })
  expect(await server.job(job.id)).toEqual(job)
  expect(await notificationsOf(server)).toMatchObject([{ kind: 'LOSS', fire: { id: fire.id } }])

  await fireNext(server, job)
  expect(await agent.claim()).toMatchObject([{ previousResult: null }])
})

test('a release is UNKNOWN by fallback, a loss, and never run again', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const claim = await agent.startRun()
  const released = await agent.release(claim)
  expect(released.fire.result).toMatchObject({ status: 'UNKNOWN', source: 'RUNTIME_FALLBACK', reason: null })
  expect(await agent.release(claim)).toEqual(released)
  await letPass(server, DAY)
  expect(await agent.claim()).toEqual([])
  expect((await server.job(claim.job.id)).consecutiveFailures).toBe(1)
  expect(await notificationsOf(server)).toMatchObject([{ kind: 'LOSS' }])
})

test('a worker that comes back with another fingerprint loses its own runs at once, and no others', async () => {
  const server = await startServer()
  const [agent, namesake] = [await newAgent(server), await newAgent(server)]
  const [claim, others] = [await agent.startRun(), await namesake.startRun()]
  await agent.claim()
  await agent.claim({ workerName: 'sibling', startFingerprint: 'second start' })
  expect((await server.fire(claim.fire.id)).status).toBe('RUNNING')

  expect(await agent.claim({ startFingerprint: 'second start' })).toEqual([])
  expect((await server.fire(claim.fire.id)).result).toMatchObject({
    status: 'UNKNOWN',
    source: 'SYSTEM',
    reason: 'OWNER_LOST',
  })
  expect(codesOf(await agent.report(claim))).toEqual(['CLAIM_LOST'])
  expect(await namesake.heartbeat(others)).toEqual(GO_ON)
})

test('a waiting fire is skipped after an hour without a call from its agent, or after a day', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const waiting = async (policy = {}) =>
    fireNext(server, await server.createJob({ target: agent.target, schedule: yearly(server), policy }))

  // Silence from before the wait does not count.
  await call(server, agent)
  await server.advance(5 * HOUR)
  const ignored = await waiting()
  expect(await endsAfter(server, ignored, HOUR)).toMatchObject(OFFLINE)
  expect((await server.fire(ignored.id)).delivery.status).toBe('SKIPPED')
  expect(await server.job(ignored.cronJob.id)).toMatchObject({ consecutiveSkips: 1, runCount: 0 })

  const queued = await waiting()
  await letPass(server, 50 * MINUTE)
  await call(server, agent)
  expect(await endsAfter(server, queued, HOUR)).toMatchObject(OFFLINE)

  const starved = await waiting({ claimTimeoutSeconds: 13 * 3600 })
  await letPass(server, 12 * HOUR)
  await call(server, agent)
  expect(await endsAfter(server, starved, 12 * HOUR)).toMatchObject(OFFLINE)
})

test('the stall bound is the greatest of three inactivity timeouts, a command’s timeout and the floor', async () => {
  const server = await startServer({ stallFloorSeconds: 3600, inactivityTimeoutSeconds: 900 })
  const agent = await newAgent(server)

  const quiet = await agent.startRun({ policy: patient })
  expect((await server.job(quiet.job.id, 'policy { inactivityTimeoutSeconds }')).policy.inactivityTimeoutSeconds).toBe(
    900,
  )
  await letPass(server, 30 * MINUTE)
  // It never reported progress, so only the bound, counted from the claim, ends it.
  expect(await agent.heartbeat(quiet)).toEqual(GO_ON)
  expect(await endsAfter(server, quiet.fire, 30 * MINUTE)).toMatchObject(WEDGED)

  const slow = await agent.startRun({ policy: { ...patient, inactivityTimeoutSeconds: 3600 } })
  await letPass(server, 2 * HOUR)
  await agent.heartbeat(slow, true)
  await letPass(server, 61 * MINUTE)
  expect(await agent.heartbeat(slow)).toEqual(STOP)
  expect(await agent.heartbeat(slow, true)).toEqual(GO_ON)
  expect(await endsAfter(server, slow.fire, 3 * HOUR)).toMatchObject(WEDGED)

  const command = await agent.startRun({
    target: { command: { agentId: agent.id, command: 'true', timeoutSeconds: 5 * 3600 } },
    policy: { ...patient, inactivityTimeoutSeconds: 60 },
  })
  expect(await endsAfter(server, command.fire, 5 * HOUR)).toMatchObject(WEDGED)

  const unbounded = await agent.startRun({ policy: { ...patient, inactivityTimeoutSeconds: 0 } })
  await agent.heartbeat(unbounded, true)
  await letPass(server, 20 * DAY)
  expect(await agent.heartbeat(unbounded)).toEqual(GO_ON)
})

test('time during which no server was up is not the agent’s silence', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const [alive, dead] = [await agent.startRun(), await agent.startRun()]
  const waiting = await fireNext(server, await server.createJob({ target: agent.target, schedule: yearly(server) }))
  await agent.heartbeat(alive, true)
  await agent.heartbeat(dead)
  await server.downFor(2 * DAY)
  await server.restart()
  await letPass(server, 0)

  expect(await agent.heartbeat(alive)).toEqual(GO_ON)
  expect(await agent.claim()).toMatchObject([{ fire: { id: waiting.id } }])
  expect(await endsAfter(server, dead.fire, 5 * MINUTE)).toMatchObject({ status: 'TIMEOUT' })
})

test('after the clock has jumped back, silence counts from the jump', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const dead = await agent.startRun()
  const waiting = await fireNext(server, await server.createJob({ target: agent.target, schedule: yearly(server) }))
  await agent.heartbeat(dead, true)
  await call(server, agent)
  await server.downFor(-2 * DAY)
  await until(async () => Date.parse((await server.fire(dead.fire.id)).startedAt) < +server.now() + MINUTE)

  expect(await endsAfter(server, dead.fire, 5 * MINUTE)).toMatchObject({ status: 'TIMEOUT' })
  expect(await endsAfter(server, waiting, 53 * MINUTE)).toMatchObject(OFFLINE)
})

test('time in which firing was suspended is not held against an agent that could not claim', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const waiting = await fireNext(server, await server.createJob({ target: agent.target, schedule: yearly(server) }))
  await server.mutate('setSchedulerSuspended', { suspended: true })
  await server.advance(2 * DAY)
  await server.mutate('setSchedulerSuspended', { suspended: false })

  expect(await endsAfter(server, waiting, HOUR)).toMatchObject(OFFLINE)
})
