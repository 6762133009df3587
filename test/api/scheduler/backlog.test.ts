import { expect, test } from 'vitest'
import { DAY, HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  message,
  onceAt,
  plus,
  replaceJob,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { runNow } from '../../support/runs.ts'

const everyMinute = { interval: { everySeconds: 60 } }
const why = async (server, { id }) => (await server.job(id, 'diagnosis { stage summary }')).diagnosis
const count = async (server, table) => (await server.sql(`SELECT count(*)::int FROM "${table}"`))[0].count

test('a long catch-up is made as it goes, under the job that missed it, and accounts for all when it is cut short', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const target = webhook(`${receiver.url}/old`, { timeoutSeconds: 600 })
  const job = await server.createJob({ schedule: everyMinute, target, policy: { missed: 'FIRE_ALL' } })
  await server.downFor(500 * MINUTE)
  const fires = await expectFires(server, job, ['RUNNING', 'PENDING'])
  expect(fires.map(({ missedOccurrences }) => missedOccurrences)).toEqual([0, 498])
  await server.sql(`UPDATE "Fire" SET "createdAt" = "createdAt" - interval '1 hour'`)
  expect(await why(server, job)).toEqual({ stage: 'FIRE', summary: expect.stringMatching(/catch-up.* 498 earlier/) })

  const newer = await replaceJob(server, job, {
    schedule: { interval: { everySeconds: 7777 } },
    target: webhook(`${receiver.url}/new`),
  })
  for (const index of [0, 1, 2]) (await receiver.request(index)).response.end()
  await receiver.request(3)
  expect(receiver.requests.map(({ path, body }) => [path, body.data.scheduledFor])).toEqual(
    [0, 1, 2, 3].map((k) => ['/old', plus(job.nextFireAt, k * MINUTE)]),
  )

  await setEnabled(server, newer, false)
  receiver.requests[3].response.end()
  const ended = await expectFires(server, job, [...Array(4).fill('SUCCESS'), 'SKIPPED CANCELLED'])
  expect(ended.at(-1).missedOccurrences).toBe(495)
  await expectJob(server, newer, { runCount: 4 })
})

test('a job that comes due behind a backlog is served before most of it', async () => {
  const server = await startCleanServer()
  const runAt = server.inMs(HOUR)
  const setSuspended = (suspended) => server.sql('UPDATE "Cluster" SET suspended = $1', [suspended])
  for (const _ of [1, 2])
    await createJobs(server, Array(1000).fill({ schedule: onceAt(runAt), target: message('herd') }))
  await server.createJob({ schedule: onceAt(plus(runAt, DAY)), target: message('current') })
  await setSuspended(true)
  await server.advanceTo(plus(runAt, DAY))
  await setSuspended(false)
  server.app.engine.wake()

  await until(async () => (await count(server, 'Message')) === 2001)
  const order = await server.sql('SELECT "conversationId" AS id FROM "Message" m ORDER BY m.id')
  expect(order.findIndex(({ id }) => id === 'current')).toBeLessThanOrEqual(500)
})

test('a fire that waits for a refusing receiver keeps its tries, and is given up at its next occurrence with the cause', async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver((_, response) => response.writeHead(429, { 'retry-after': '60' }).end())
  const [startAt, target] = [server.inMs(HOUR), webhook(receiver.url)]
  const [first, waiting] = await createJobs(server, [
    { schedule: onceAt(startAt), target },
    {
      schedule: { interval: { everySeconds: 20, startAt: plus(startAt, 10 * SECOND) } },
      target,
      policy: { maxAttempts: 1 },
    },
  ])
  await server.advanceTo(startAt)
  await until(async () => (await server.fires(first.id))[0]?.delivery.lastError)
  await server.advanceTo(waiting.nextFireAt)
  await expectJob(server, waiting, { status: 'FIRING' })
  await server.app.engine.membership.beat()
  expect(await why(server, waiting)).toEqual({
    stage: 'DELIVERY',
    summary: expect.stringMatching(/refusing.*HTTP 429/),
  })
  await server.advanceTo(plus(waiting.nextFireAt, 20 * SECOND))

  const lost = await until(async () => (await server.fires(waiting.id)).find(({ result }) => result))
  expect(lost).toMatchObject({
    delivery: { attempts: 0 },
    result: { status: 'FAILED', summary: expect.stringMatching(/^Not sent.*HTTP 429/) },
  })
  expect(receiver.requests).toHaveLength(1)
})

test('a run by hand reaches a receiver that asked for a pause, and its success lets the others go', async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver((_, response) =>
    response.writeHead(receiver.requests.length === 1 ? 503 : 200, { 'retry-after': '60' }).end(),
  )
  const [startAt, target] = [server.inMs(HOUR), webhook(receiver.url)]
  const [first, waiting, byHand] = await createJobs(
    server,
    [0, 5 * SECOND, DAY].map((ms) => ({ schedule: onceAt(plus(startAt, ms)), target })),
  )
  await server.advanceTo(startAt)
  await until(async () => (await server.fires(first.id))[0]?.delivery.lastError)
  await server.advanceTo(waiting.nextFireAt)
  await expectJob(server, waiting, { status: 'FIRING' })
  await server.app.engine.membership.beat()
  expect(await why(server, waiting)).toEqual({
    stage: 'DELIVERY',
    summary: expect.stringMatching(/refusing.*HTTP 503/),
  })

  await runNow(server, byHand)
  await expectFires(server, byHand, ['SUCCESS'])
  await expectFires(server, waiting, ['SUCCESS'])
  expect(receiver.requests).toHaveLength(3)
})
