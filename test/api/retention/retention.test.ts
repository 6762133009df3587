import { expect, test } from 'vitest'
import { DAY, HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import {
  codesOf,
  finishNext,
  fireNext,
  newAgent,
  notificationsOf,
  runNow,
  saveWorkflow,
  update,
} from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const say = { message: { conversationId: 'room', text: 'hello' } }
const exists = async (server, id) => (await server.query(`{ node(id: "${id}") { id } }`)).node !== null

async function pruneAfter(server, ms) {
  await server.advance(ms)
  await server.prune()
}

/** Gives a paused job `count` more scheduled fires, by catching up on them, and pauses it again. */
async function catchUp(server, { id }, count) {
  await server.mutate('setCronJobEnabled', { id, enabled: true })
  const { nextFireAt } = await server.job(id)
  const last = Date.parse(nextFireAt) + (count - 1) * HOUR
  await server.advanceTo(last + SECOND)
  await until(async () => {
    const { lastFire, status } = await server.job(id, 'status lastFire { scheduledFor status }')
    return status === 'ACTIVE' && Date.parse(lastFire?.scheduledFor) === last && lastFire.status !== 'PENDING'
  })
  await server.mutate('setCronJobEnabled', { id, enabled: false })
}

const pausedJob = (server, target = say) => server.createJob({ target, enabled: false, policy: { missed: 'FIRE_ALL' } })

async function countFires(server, { id }) {
  let [count, after] = [0, null]
  for (let more = true; more; ) {
    const { fires } = await server.job(
      id,
      `fires(first: 100, after: ${JSON.stringify(after)}) { nodes { id } pageInfo { hasNextPage endCursor } }`,
    )
    count += fires.nodes.length
    ;({ hasNextPage: more, endCursor: after } = fires.pageInfo)
  }
  return count
}

test('keys and events go after a day, and closed confirmations after thirty', async () => {
  const server = await startServer()
  const start = await server.eventCursor()
  const job = await server.createJob({ enabled: false })
  const request = (name) =>
    server.attempt(name, { id: job.id, expectedVersion: 1, idempotencyKey: 'key' }, 'confirmation { id }')
  const { confirmation } = await request('runCronJobNow')
  const resume = (after) => {
    const feed = server.subscribe('subscription($after: String) { cronJobChanged(after: $after) { cronJob { id } } }', {
      after,
    })
    return until(() => feed.events[0]?.cronJob.id ?? feed.errors[0]?.extensions.code)
  }
  expect(await resume(start)).toBe(job.id)

  await pruneAfter(server, 23 * HOUR)
  expect(await resume(start)).toBe(job.id)
  expect(codesOf(await request('cancelCronJob'))).toEqual(['IDEMPOTENCY_CONFLICT'])
  const middle = await server.eventCursor()
  const later = await server.createJob({ enabled: false })

  await pruneAfter(server, 2 * HOUR)
  expect(await server.sql('SELECT FROM "IdempotencyKey"')).toEqual([])
  await server.restart()
  expect([await resume(start), await resume(middle)]).toEqual(['CURSOR_EXPIRED', later.id])
  expect(codesOf(await request('cancelCronJob'))).toEqual([])

  await pruneAfter(server, 29 * DAY)
  expect(await exists(server, confirmation.id)).toBe(true)
  await pruneAfter(server, 2 * DAY)
  expect(await exists(server, confirmation.id)).toBe(false)
})

test('a completed job goes ninety days after it ended, with all that is its own; other jobs stay', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const once = () => ({ once: { runAt: server.inMs(MINUTE) } })
  const replaced = await server.createJob({ schedule: once() })
  const completed = await update(server, replaced, { name: 'renamed' })
  const fire = await finishNext(server, completed)
  const failed = await agent.startRun({ schedule: once() })
  await agent.report(failed, 'FAILED')
  const cancelled = await server.createJob()
  await server.confirm('cancelCronJob', { id: cancelled.id, expectedVersion: 1 })
  const expired = await server.createJob({
    schedule: { interval: { everySeconds: 60 } },
    expiresAt: server.inMs(90 * SECOND),
  })
  await fireNext(server, expired)
  const [loss] = await notificationsOf(server)

  const going = [replaced.id, completed.id, fire.id, fire.messageId]
  const staying = [failed.job.id, failed.fire.id, loss.id, cancelled.id, expired.id]
  const kept = async () => {
    const ids = [...going, ...staying]
    const found = await Promise.all(ids.map((id) => exists(server, id)))
    return ids.filter((_, index) => found[index])
  }
  await pruneAfter(server, 89 * DAY)
  expect(await kept()).toEqual([...going, ...staying])
  await pruneAfter(server, 2 * DAY)
  expect(await kept()).toEqual(staying)
})

test('old fires go with their messages and runs, in many batches, but a job’s newest hundred stay', async () => {
  const server = await startServer()
  const workflowId = await saveWorkflow(server, { say })
  const [plain, flow] = [await pausedJob(server), await pausedJob(server, { workflow: { workflowId } })]
  const [message, run] = [await runNow(server, plain), await runNow(server, flow)]
  await catchUp(server, plain, 700)
  await catchUp(server, flow, 110)

  await pruneAfter(server, 50 * DAY)
  expect([await countFires(server, plain), await countFires(server, flow)]).toEqual([701, 111])
  await pruneAfter(server, 41 * DAY)
  expect([await countFires(server, plain), await countFires(server, flow)]).toEqual([100, 100])
  for (const id of [message.id, message.messageId, run.id, run.workflowRunId])
    expect(await exists(server, id)).toBe(false)
  expect((await server.fires(flow.id, 'workflowRun { status }')).at(0)).toEqual({
    workflowRun: { status: 'SUCCEEDED' },
  })
  expect(await server.sql('SELECT count(*)::int FROM "Message"')).toEqual([{ count: 200 }])
  expect(await server.sql('SELECT count(DISTINCT "runId")::int FROM "Step"')).toEqual([{ count: 100 }])
  expect((await server.job(plain.id)).runCount).toBe(700)
})

test('successes go beyond the newest so many, losses only with age, and open fires and the last result never', async () => {
  const server = await startServer({ keepSuccesses: 120 })
  const agent = await newAgent(server, { maxFiresPerHour: 0 })
  const policy = {
    missed: 'FIRE_ALL',
    overlap: 'ALLOW',
    silenceTimeoutSeconds: 365 * 86_400,
    inactivityTimeoutSeconds: 0,
  }
  const first = await server.createJob({ target: agent.target, enabled: false, policy })
  const fires = [await runNow(server, first), await runNow(server, first), await runNow(server, first)]
  const [success, loss] = await agent.claim({ limit: 3 })
  await agent.report(success, 'SUCCESS')
  await agent.report(loss, 'FAILED')
  const [notification] = await notificationsOf(server)
  const job = await update(server, first, { target: say })
  await catchUp(server, job, 150)
  const kept = () => Promise.all([...fires, notification].map(({ id }) => exists(server, id)))

  await pruneAfter(server, 0)
  expect(await kept()).toEqual([false, true, true, true])
  expect(await countFires(server, job)).toBe(122)
  await pruneAfter(server, 91 * DAY)
  expect(await kept()).toEqual([false, false, true, false])
  expect(await countFires(server, job)).toBe(101)

  const builder = await agent.createJob({ target: agent.target, enabled: false, policy })
  await runNow(server, builder)
  await agent.report((await agent.claim())[0], 'SUCCESS', { output: 'state' })
  await catchUp(server, builder, 110)
  await pruneAfter(server, 91 * DAY)
  expect(await countFires(server, builder)).toBe(101)
  await runNow(server, builder)
  expect(await agent.claim()).toMatchObject([{ previousResult: { output: 'state' } }])
})
