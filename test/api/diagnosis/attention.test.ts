import { expect, test } from 'vitest'
import { eventually, MINUTE, SECOND, until } from '../../support/api.ts'
import {
  expectFires,
  onceAt,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  webhook,
} from '../../support/jobs.ts'
import { finishedRun, fireNext, letPass, newAgent, runNow, saveWorkflow, yearly } from '../../support/runs.ts'
import { scrape } from '../operations/support.ts'

/** Waits until the job, the filters and the metrics all say so, and returns the diagnosis. */
const expectAttention = (server, job, failing) =>
  eventually(async () => {
    const { diagnosis, ...flags } = await server.job(job.id, 'failing diagnosis { stage summary hint }')
    expect(flags).toEqual({ failing })
    const { yes, no } = await server.query(
      '{ yes: cronJobs(filter: { failing: true }) { totalCount } no: cronJobs(filter: { failing: false }) { totalCount } }',
    )
    expect([yes.totalCount, no.totalCount]).toEqual([Number(failing), Number(!failing)])
    expect((await scrape(server)).cronfire_jobs_failing).toBe(Number(failing))
    return diagnosis
  })

const everyMinute = { schedule: { interval: { everySeconds: 60 } }, policy: { silenceTimeoutSeconds: 3600 } }

test('a fire that has cost three occurrences makes its job need attention, and is not stopped', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const text = 'subscription($after: String) { cronJobChanged(after: $after, includeFiring: false) { change } }'
  const claim = await agent.startRun(everyMinute)
  const { events } = server.subscribe(text, { after: await server.eventCursor() })
  for (let skips = 0; skips < 3; skips++) {
    await expectAttention(server, claim.job, false)
    await fireNext(server, claim.job)
  }
  const { summary, hint } = await expectAttention(server, claim.job, true)
  expect(summary).toMatch(`(${claim.fire.id}) has run for`)
  expect(summary).toMatch('kept 3 occurrences from running')
  expect(hint).toMatch(`cronfire stop ${claim.fire.id}`)
  expect(await agent.heartbeat(claim)).toEqual({ stop: false, userErrors: [] })

  await agent.report(claim)
  await expectAttention(server, claim.job, false)
  await eventually(() => expect(events).toEqual([{ change: 'HEALTH' }, { change: 'HEALTH' }]))
})

test('work that is always long is stuck only at twice its recent length', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const first = await agent.startRun(everyMinute)
  for (let skips = 0; skips < 3; skips++) await fireNext(server, first.job)
  await server.advance(15 * SECOND)
  await agent.report(first)
  await fireNext(server, first.job)
  await agent.claim()
  for (let skips = 0; skips < 5; skips++) await fireNext(server, first.job)
  await expectAttention(server, first.job, false)
  for (let skips = 0; skips < 3; skips++) await fireNext(server, first.job)
  await expectAttention(server, first.job, true)
})

test('three failed tries need attention, until one succeeds', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), schedule: yearly(server) })
  const fire = await fireNext(server, job)
  for (let tries = 0; tries < 3; tries++) {
    const { response } = await receiver.request(tries)
    await expectAttention(server, job, false)
    response.writeHead(503).end()
    await until(async () => receiver.requests[tries + 1] ?? (await server.advance(5 * SECOND)))
  }
  expect((await expectAttention(server, job, true)).summary).toMatch(fire.id)
  receiver.requests[3].response.end()
  await expectAttention(server, job, false)
})

test('a once job whose workflow failed needs attention for a day', async () => {
  const server = await startCleanServer()
  const workflowId = await saveWorkflow(server, { only: webhook(`${(await startStatusReceiver()).url}/400`) })
  const job = await server.createJob({ target: { workflow: { workflowId } }, schedule: onceAt(server.inMs(MINUTE)) })
  await finishedRun(server, await fireNext(server, job))
  await expectAttention(server, job, true)
  await server.advance(1441 * MINUTE)
  await expectAttention(server, job, false)
})

test('an absent runner needs attention a minute into a wait, until it claims', async () => {
  const server = await startCleanServer()
  const runner = await newAgent(server)
  const target = { command: { agentId: runner.id, command: 'true' } }
  const job = await server.createJob({ target, schedule: yearly(server) })
  await fireNext(server, job)
  await expectAttention(server, job, false)
  await letPass(server, 61 * SECOND)
  expect((await expectAttention(server, job, true)).hint).toMatch('cronfire runner')
  expect((await scrape(server)).cronfire_agents_absent).toBe(1)
  await runner.claim({ commands: true })
  await expectAttention(server, job, false)
  expect((await scrape(server)).cronfire_agents_absent).toBe(0)
})

test('a job whose only run was stopped does not say that it has not run', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const { job, fire } = await agent.startRun()
  await server.confirm('stopFire', { id: fire.id })
  expect((await expectAttention(server, job, false)).summary).toMatch(/was called off/)
})

test('a stored job in another cron dialect keeps firing, can be renamed, and says how it is read', async () => {
  const server = await startCleanServer()
  const job = await server.createJob({ schedule: { cron: { expression: '0 10 * * * *' } } })
  await server.sql(`UPDATE "CronJob" SET schedule = replace(schedule::text, '* * * *', '* * ? *')::json`)
  await fireNext(server, job)
  await expectFires(server, job, ['SUCCESS'])
  expect(await expectAttention(server, job, false)).toMatchObject({
    stage: 'SCHEDULE',
    hint: expect.stringMatching('EventBridge'),
  })
  const patch = { name: 'renamed', schedule: { cron: { expression: '0 10 * * ? *' } } }
  await server.mutate('updateCronJob', { id: job.id, expectedVersion: 1, patch })
})

test('a paused job with a manual fire in trouble says so', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await setEnabled(server, await server.createJob({ target: agent.target }), false)
  const fire = await runNow(server, job)
  await letPass(server, 2 * MINUTE)
  expect((await expectAttention(server, job, true)).summary).toMatch(fire.id)
})
