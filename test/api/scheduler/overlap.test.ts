import { expect, test } from 'vitest'
import { HOUR, until } from '../../support/api.ts'
import {
  expectFires,
  expectJob,
  plus,
  replaceJob,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'

/** A job whose first fire is open, and whose second occurrence has just come. */
async function overlapping(overlap, more = {}) {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), policy: { overlap }, ...more })
  await server.advanceTo(job.nextFireAt)
  const first = await receiver.request(0)
  await server.advance(HOUR)
  return { server, receiver, job, first }
}

test('SKIP records a skip, which is no run and no loss, also across a replacement', async () => {
  const { server, receiver, job, first } = await overlapping('SKIP', { maxRuns: 2 })
  await expectFires(server, job, ['RUNNING', 'SKIPPED OVERLAP'])
  const next = await replaceJob(server, job, { name: 'renamed' })
  await server.advance(HOUR)
  await expectFires(server, job, ['RUNNING', 'SKIPPED OVERLAP', 'SKIPPED OVERLAP'])
  await expectJob(server, next, {
    status: 'FIRING',
    runCount: 1,
    consecutiveSkips: 2,
    consecutiveFailures: 0,
    firstLossAt: null,
    nextFireAt: plus(job.nextFireAt, 3 * HOUR),
  })
  first.response.end()
  await expectJob(server, next, { status: 'ACTIVE', consecutiveSkips: 0 })
  expect(receiver.requests).toHaveLength(1)
})

test('ALLOW runs both, and the job is FIRING until both have ended', async () => {
  const { server, receiver, job, first } = await overlapping('ALLOW', { maxRuns: 2 })
  ;(await receiver.request(1)).response.end()
  await expectFires(server, job, ['RUNNING', 'SUCCESS'])
  await expectJob(server, job, { status: 'FIRING', runCount: 2 })
  first.response.end()
  await expectJob(server, job, { status: 'COMPLETED' })
})

test('QUEUE holds one fire until the other ends, and skips further ones', async () => {
  const { server, receiver, job, first } = await overlapping('QUEUE')
  await expectFires(server, job, ['RUNNING', 'PENDING'])
  await server.advance(HOUR)
  await expectFires(server, job, ['RUNNING', 'PENDING', 'SKIPPED OVERLAP'])
  expect(receiver.requests).toHaveLength(1)

  first.response.writeHead(400).end()
  const second = await receiver.request(1)
  expect(second.body.data.scheduledFor).toBe(plus(job.nextFireAt, HOUR))
  second.response.end()
  await expectFires(server, job, ['FAILED TARGET_ERROR', 'SUCCESS', 'SKIPPED OVERLAP'])
  await expectJob(server, job, { status: 'ACTIVE', runCount: 2 })
})

test('REPLACE stops the old fire and hangs up on it, which is no loss', async () => {
  const { server, receiver, job, first } = await overlapping('REPLACE')
  const second = await receiver.request(1)
  await expectFires(server, job, ['UNKNOWN CANCELLED', 'RUNNING'])
  await expectJob(server, job, {
    status: 'FIRING',
    runCount: 2,
    consecutiveFailures: 0,
    consecutiveSkips: 0,
    firstLossAt: null,
  })
  await until(() => first.response.destroyed)
  second.response.end()
  await expectFires(server, job, ['UNKNOWN CANCELLED', 'SUCCESS'])
})
