import { expect, test } from 'vitest'
import { HOUR, MINUTE, SECOND } from '../../support/api.ts'
import { expectFires, expectJob, startCleanServer } from '../../support/jobs.ts'
import { fireNext, letPass, newAgent, update, yearly } from '../../support/runs.ts'

const every = (everySeconds) => ({ interval: { everySeconds } })
const MISSED = 'SKIPPED MISSED'

test.each([
  ['SKIP', 'SKIP', [MISSED, MISSED, 'PENDING']],
  ['FIRE_ONCE', 'SKIP', [MISSED, MISSED, 'PENDING']],
  ['FIRE_ONCE', 'QUEUE', [MISSED, MISSED, 'PENDING']],
  ['FIRE_ONCE', 'ALLOW', [MISSED, MISSED, 'PENDING']],
  ['FIRE_ALL', 'SKIP', ['PENDING', 'PENDING', 'PENDING']],
])('missed %s with overlap %s decides what a returning worker runs', async (missed, overlap, outcomes) => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, schedule: every(600), policy: { missed, overlap } })
  for (const _ of outcomes) await fireNext(server, job)
  const fires = await expectFires(server, job, outcomes)
  for (const { id } of fires.filter(({ result }) => !result)) {
    const claims = await agent.claim({ limit: 9, waitSeconds: 20 })
    expect(claims).toMatchObject([{ fire: { id } }])
    await agent.report(claims[0])
  }
  await expectJob(server, job, { status: 'ACTIVE' })
})

test('under missed SKIP a returning worker gets nothing stale, while a busy one loses nothing', async () => {
  const server = await startCleanServer()
  const [away, busy] = [await newAgent(server), await newAgent(server)]
  const occupied = await busy.startRun()
  const [schedule, policy] = [yearly(server, 20 * SECOND), { missed: 'SKIP' }]
  const [stale, queued] = await Promise.all(
    [away, busy].map(({ target }) => server.createJob({ target, schedule, policy })),
  )
  await fireNext(server, stale)
  await expectFires(server, queued, ['PENDING'])
  for (let turn = 0; turn < 6; turn++) {
    await letPass(server, 30 * SECOND)
    await busy.heartbeat(occupied)
  }
  expect(await server.job(queued.id, 'failing')).toEqual({ failing: false })
  expect(await busy.claim()).toHaveLength(1)
  expect(await away.claim()).toEqual([])
  const [fire] = await expectFires(server, stale, [MISSED], 'status result { status reason } diagnosis { summary }')
  expect(fire.diagnosis.summary).toMatch(/no worker claimed it/)
})

test('a fire that takes the place of an unclaimed one keeps its place in the queue', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const frequent = await server.createJob({ target: agent.target, schedule: every(600) })
  await fireNext(server, frequent)
  await fireNext(server, await server.createJob({ target: agent.target, schedule: yearly(server) }))
  const { id } = await fireNext(server, frequent)
  // A claim passes over a job that is being judged.
  await letPass(server, 0)
  expect(await agent.claim()).toMatchObject([{ fire: { id } }])
})

test('a page that polls with the agent’s token is no sign of a worker', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, schedule: yearly(server) })
  await fireNext(server, job)
  for (let turn = 0; turn < 7; turn++) {
    expect(await agent.query('{ viewer { lastSeenAt } }')).toEqual({ viewer: { lastSeenAt: null } })
    await letPass(server, 10 * MINUTE)
  }
  await expectFires(server, job, ['SKIPPED TARGET_OFFLINE'])
})

test('a waiting fire is not handed out once the agent that made its job is revoked', async () => {
  const server = await startCleanServer()
  const [creator, worker] = [await newAgent(server, { allowedTargets: ['AGENT'] }), await newAgent(server)]
  const job = await creator.createJob({ target: worker.target, schedule: yearly(server) })
  await fireNext(server, job)
  await server.mutate('revokePrincipal', { id: creator.id })
  expect(await worker.claim()).toEqual([])
  await expectFires(server, job, ['SKIPPED PERMISSION'])
})

test('an agent that reschedules another’s job pays for its fires, until a person sets the schedule', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server, { maxFiresPerHour: 2 })
  let job = await server.createJob({ schedule: yearly(server, HOUR) })
  await server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level: 'MANAGE' })
  job = await update(agent, job, { schedule: every(60) })
  job = await update(server, job, { name: 'renamed' })
  for (let turn = 0; turn < 3; turn++) await fireNext(server, job)
  await fireNext(server, await update(server, job, { schedule: every(120) }))
  await expectFires(server, job, ['SUCCESS', 'SUCCESS', 'SKIPPED QUOTA', 'SUCCESS'])
})
