import { expect, test } from 'vitest'
import { HOUR, until } from '../../support/api.ts'
import {
  createJobs,
  expectJob,
  plus,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  webhook,
} from '../../support/jobs.ts'

test('a job pauses itself only when its streak of losses is both long and old enough', async () => {
  const server = await startCleanServer()
  const receiver = await startStatusReceiver()
  const policies = [
    { pauseAfterLosses: 2, pauseAfterSeconds: 0 },
    { pauseAfterLosses: 1, pauseAfterSeconds: 1.5 * 3600 },
    { pauseAfterLosses: 4, pauseAfterSeconds: 60 },
    { pauseAfterLosses: 0, pauseAfterSeconds: 0 },
    {},
  ]
  const pausedBy = [2, 3, 4, Infinity, Infinity]
  const jobs = await createJobs(
    server,
    policies.map((policy) => ({ policy, target: webhook(`${receiver.url}/410`) })),
  )
  for (let round = 1; round <= 11; round++) {
    await server.advanceTo(plus(jobs[0].nextFireAt, (round - 1) * HOUR))
    for (const [index, job] of jobs.entries()) {
      const paused = {
        status: 'PAUSED',
        cancellationReason: 'system:too_many_losses',
        nextFireAt: null,
        version: job.version + 1,
      }
      await expectJob(server, job, {
        consecutiveFailures: Math.min(round, pausedBy[index]),
        ...(round >= pausedBy[index] ? paused : { status: 'ACTIVE' }),
      })
    }
  }
  expect(await setEnabled(server, jobs[0], true)).toMatchObject({
    cancellationReason: null,
    consecutiveFailures: 0,
    firstLossAt: null,
  })
  await server.advance(HOUR)
  await expectJob(server, jobs[0], { status: 'ACTIVE', consecutiveFailures: 1 })
})

test('skips and failures are counted apart, a harmless skip does not lengthen the streak, and a success ends it', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const policy = { pauseAfterLosses: 3, pauseAfterSeconds: 0 }
  const job = await server.createJob({ target: webhook(receiver.url), policy })
  const nextRequest = async () => {
    const index = receiver.requests.length
    await server.advance(HOUR)
    return (await until(() => receiver.requests[index])).response
  }
  ;(await nextRequest()).writeHead(400).end()
  const { firstLossAt } = await expectJob(server, job, { consecutiveFailures: 1, firstLossAt: expect.any(String) })

  const slow = await nextRequest()
  await server.advance(HOUR)
  await expectJob(server, job, { status: 'FIRING', consecutiveSkips: 1 })
  slow.writeHead(504).end()
  await expectJob(server, job, {
    status: 'ACTIVE',
    consecutiveFailures: 2,
    consecutiveSkips: 1,
    firstLossAt,
    runCount: 2,
  })
  ;(await nextRequest()).end()
  await expectJob(server, job, { consecutiveFailures: 0, consecutiveSkips: 0, firstLossAt: null, runCount: 3 })
  ;(await nextRequest()).writeHead(400).end()
  await expectJob(server, job, { status: 'ACTIVE', consecutiveFailures: 1 })
})
