import { expect, test } from 'vitest'
import { eventually, HOUR, SECOND, until } from '../../support/api.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  onceAt,
  plus,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'

test('a URL that hangs gets 64 requests at once, and delays neither its neighbour nor another host', async () => {
  const server = await startCleanServer()
  const shared = await startReceiver(({ path }, response) => void (path === '/quick' && response.end()))
  const other = await startReceiver()
  const runAt = server.inMs(HOUR)
  const job = (url, at = runAt) => ({ schedule: onceAt(at), target: webhook(url, { timeoutSeconds: 600 }) })
  await createJobs(
    server,
    Array.from({ length: 300 }, (_, index) => job(`${shared.url}/stuck?n=${index}`)),
  )
  const healthy = await createJobs(
    server,
    [`${shared.url}/quick`, other.url].map((url) => job(url, plus(runAt, SECOND))),
  )
  await server.advanceTo(plus(runAt, SECOND))
  for (const job of healthy) await expectJob(server, job, { status: 'COMPLETED' })
  await eventually(() => expect(shared.requests.filter(({ path }) => path !== '/quick')).toHaveLength(64))
})

test('a fire that waits for its turn at a busy URL is never sent once its job is paused', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const target = webhook(receiver.url, { timeoutSeconds: 600 })
  const runAt = server.inMs(HOUR)
  await createJobs(server, Array(64).fill({ schedule: onceAt(runAt), target }))
  const [paused, witness] = await createJobs(
    server,
    [1, 2].map((k) => ({ schedule: onceAt(plus(runAt, k * SECOND)), target })),
  )
  await server.advanceTo(witness.nextFireAt)
  await receiver.request(63)
  await expectJob(server, witness, { status: 'FIRING' })

  await setEnabled(server, paused, false)
  await expectFires(server, paused, ['SKIPPED CANCELLED'])
  for (const { response } of receiver.requests) response.end()
  expect((await receiver.request(64)).body.data.cronJobId).toBe(witness.id)
  await expectJob(server, paused, { status: 'PAUSED', runCount: 0 })
})

test('a delivery cut off by a stop is sent again under the same id, unless it may run at most once', async () => {
  const server = await startCleanServer()
  const [repeatable, single] = [await startSilentReceiver(), await startSilentReceiver()]
  const [job, atMostOnce] = await createJobs(server, [
    { target: webhook(repeatable.url) },
    { target: webhook(single.url), policy: { maxAttempts: 1 } },
  ])
  await server.advanceTo(job.nextFireAt)
  await until(() => repeatable.requests.length + single.requests.length === 2)
  await server.restart()

  const again = await repeatable.request(1)
  expect([again.headers['webhook-id'], again.raw]).toEqual([
    repeatable.requests[0].headers['webhook-id'],
    repeatable.requests[0].raw,
  ])
  again.response.end()
  await expectFires(server, job, ['SUCCESS'])
  await expectFires(server, atMostOnce, ['UNKNOWN OWNER_LOST'])
  await expectJob(server, atMostOnce, { status: 'ACTIVE', consecutiveFailures: 1 })
  expect(single.requests).toHaveLength(1)
})
