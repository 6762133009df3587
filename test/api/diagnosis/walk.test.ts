import { expect, test } from 'vitest'
import { eventually, HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finishNext, fireNext, letPass, newAgent, runNow, saveWorkflow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

/** The diagnosis as one line: the stage, the sentence and the next step. */
async function why(server, { id }) {
  const { stage, summary, hint } = (await server.job(id, 'diagnosis { stage summary hint }')).diagnosis
  return `${stage}: ${summary} -> ${hint}`
}

const schedulerOf = async (server) =>
  (await server.query('{ scheduler { alive suspended nodes overdueJobs openFires } }')).scheduler

test('the status comes first, before whatever else is wrong', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const claim = await agent.startRun()
  const { job } = claim
  await agent.report(claim, 'FAILED')
  expect(await why(server, job)).toMatch(/^RESULT: .* failed\. -> Read/)
  await server.mutate('setCronJobEnabled', { id: job.id, enabled: false })
  expect(await why(server, job)).toMatch(/^STATUS: .*paused.*failed.* -> Fix the cause/)
  const { cronJob: draft } = await server.mutate('duplicateCronJob', { id: job.id }, 'cronJob { id }')
  expect(await why(server, draft)).toMatch(/^STATUS: .*draft.* -> .*enable/)
  const next = await update(server, job, { name: 'renamed' })
  expect(await why(server, job)).toMatch(new RegExp(`^STATUS: .*replaced.* -> .*${next.id}`))
  await server.confirm('cancelCronJob', { id: next.id, expectedVersion: next.version })
  expect(await why(server, next)).toMatch(/^STATUS: .*cancelled.* -> Duplicate/)

  const once = await agent.startRun({ schedule: { once: { runAt: server.inMs(MINUTE) } } })
  await agent.release(once)
  expect(await why(server, once.job)).toMatch(/^STATUS: .*failed.*without reporting.* -> Check/)
  const hopeless = await agent.startRun({ policy: { pauseAfterLosses: 1, pauseAfterSeconds: 0 } })
  await agent.report(hopeless, 'FAILED')
  expect(await why(server, hopeless.job)).toMatch(/^STATUS: .*too many losses.*failed.* -> Fix/)
})

test('a job is overdue a minute after an unserved occurrence, and the scheduler says whether anyone ticks', async () => {
  const server = await startServer()
  const job = await server.createJob()
  expect(await why(server, job)).toBe(
    `HEALTHY: This job has not run yet. Its next fire is at ${job.nextFireAt}. -> null`,
  )
  expect(await schedulerOf(server)).toEqual({ alive: true, suspended: false, nodes: 1, overdueJobs: 0, openFires: 0 })

  await server.restart({ role: 'api' })
  await server.advanceTo(Date.parse(job.nextFireAt) + 30 * SECOND)
  expect(await server.job(job.id, 'overdue')).toEqual({ overdue: false })
  expect(await why(server, job)).toMatch(/^SCHEDULE: No scheduler .* -> Start/)
  await server.advance(31 * SECOND)
  expect(await server.job(job.id, 'overdue')).toEqual({ overdue: true })
  expect(await why(server, job)).toMatch(/^SCHEDULE: .*overdue.* -> Start/)
  expect(await schedulerOf(server)).toMatchObject({ alive: false, overdueJobs: 1 })

  await server.mutate('setSchedulerSuspended', { suspended: true })
  await server.restart()
  expect(await why(server, job)).toMatch(/^SCHEDULE: .*suspended.* -> .*resume/)
  expect(await server.fires(job.id)).toEqual([])
  await server.mutate('setSchedulerSuspended', { suspended: false })
  await eventually(async () => expect(await why(server, job)).toMatch(/^HEALTHY: .*succeeded\. -> null/))
  expect(await schedulerOf(server)).toMatchObject({ alive: true, overdueJobs: 0 })
})

test('an open fire is followed through waiting, delivery and silence, and is never called a success', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const job = await server.createJob({
    target: agent.target,
    schedule: yearly(server),
    policy: { silenceTimeoutSeconds: 3600 },
  })
  await fireNext(server, job)
  await letPass(server, 5 * MINUTE)
  expect(await why(server, job)).toMatch(/^DELIVERY: .*waited 5 minutes for its agent.* -> Start the agent/)
  expect((await schedulerOf(server)).openFires).toBe(1)
  const [claim] = await agent.claim()
  await agent.heartbeat(claim, true)
  expect(await why(server, job)).toMatch(/^HEALTHY: .*no result yet/)
  await letPass(server, 15 * MINUTE)
  expect(await why(server, job)).toMatch(/^RESULT: .*silent for 15 minutes.* -> Check/)
  await agent.heartbeat(claim)
  expect(await why(server, job)).toMatch(/^RESULT: .*progress/)

  const failing = await startReceiver((_, response) => response.writeHead(503).end())
  const retrying = await server.createJob({ target: { webhook: { url: failing.url } } })
  await runNow(server, retrying)
  await eventually(async () => expect(await why(server, retrying)).toMatch(/^DELIVERY: .*503.* -> .*tried again/))

  const slow = await startReceiver(() => {})
  const workflowId = await saveWorkflow(server, { upload: { webhook: { url: slow.url } } })
  const handedOff = await server.createJob({ target: { workflow: { workflowId } } })
  await runNow(server, handedOff)
  await until(() => slow.requests[0])
  expect(await why(server, handedOff)).toMatch(/^HEALTHY: .*step upload.*not succeeded yet/)
})

test('statistics count each result once, with lateness, by job and in all', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const since = server.inMs(0)
  let job = await server.createJob({ target: agent.target })
  for (const [minutes, status] of [
    'SUCCESS',
    'SUCCESS',
    'PARTIAL',
    'FAILED',
    'SKIPPED',
    'TIMEOUT',
    'UNKNOWN',
  ].entries()) {
    await fireNext(server, job)
    await server.advance(5 * minutes * MINUTE)
    await agent.report((await agent.claim())[0], status)
    job = await update(server, job, { name: status })
  }
  const open = await fireNext(server, job)
  const workflowId = await saveWorkflow(server, { say: { message: { conversationId: 'room', text: 'hello' } } })
  await runNow(server, await server.createJob({ target: { workflow: { workflowId } } }))
  await finishNext(server, await server.createJob({ schedule: yearly(server) }))

  const COUNTS = 'fires success partial failed skipped timeout unknown handedOff'
  const statistics = `statistics(since: "${since}", bucketSeconds: 3600) {
    total { ${COUNTS} meanLatenessMs maxLatenessMs } buckets { fires } }`
  const { total, buckets } = (await server.job(job.id, statistics)).statistics
  const counts = { fires: 7, success: 2, partial: 1, failed: 1, skipped: 1, timeout: 1, unknown: 1, handedOff: 0 }
  expect(total).toMatchObject(counts)
  expect([total.meanLatenessMs, total.maxLatenessMs].map((ms) => Math.round(ms / MINUTE))).toEqual([15, 30])
  expect(buckets.map(({ fires }) => fires).slice(0, 9)).toEqual([0, 1, 1, 1, 1, 1, 1, 1, 0])
  expect((await server.query(`{ ${statistics} }`)).statistics.total).toMatchObject({
    ...counts,
    fires: 9,
    success: 3,
    handedOff: 1,
  })
  expect((await agent.query(`{ ${statistics} }`)).statistics.total).toEqual(total)
  expect((await server.fire(open.id)).result).toBeNull()

  for (const bad of [
    'bucketSeconds: 90',
    `since: "${server.inMs(HOUR)}"`,
    'since: "2000-01-01T00:00:00Z", bucketSeconds: 60',
  ]) {
    const { errors } = await server.raw(`{ statistics(${bad}) { since } }`)
    expect(errors).toMatchObject([{ extensions: { code: 'INVALID_INPUT' } }])
  }
})
