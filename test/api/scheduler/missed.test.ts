import { expect, test } from 'vitest'
import { DAY, eventually, HOUR, MINUTE, SECOND } from '../../support/api.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  hourly,
  onceAt,
  plus,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'

test('after downtime FIRE_ONCE fires the newest occurrence, SKIP records one skip, and both go on', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(HOUR)
  const schedule = hourly({ startAt })
  const newest = plus(startAt, 4 * HOUR)
  const [fireOnce, skip, lateOnce, skippedOnce, barelyLate] = await createJobs(server, [
    { schedule },
    { schedule, policy: { missed: 'SKIP' }, maxRuns: 1 },
    { schedule: onceAt(startAt) },
    { schedule: onceAt(startAt), policy: { missed: 'SKIP' } },
    { schedule: onceAt(plus(newest, 2 * MINUTE)), policy: { missed: 'SKIP' } },
  ])
  await server.downFor(Date.parse(newest) + 2 * MINUTE + 10 * SECOND - +server.now())

  expect(await expectFires(server, fireOnce, ['SUCCESS'])).toMatchObject([
    { scheduledFor: newest, missedOccurrences: 4 },
  ])
  expect(await expectFires(server, skip, ['SKIPPED MISSED'])).toMatchObject([
    {
      scheduledFor: newest,
      missedOccurrences: 4,
      status: 'FINISHED',
      delivery: { status: 'SKIPPED' },
      messageId: null,
    },
  ])
  await expectJob(server, skip, {
    status: 'ACTIVE',
    runCount: 0,
    consecutiveSkips: 1,
    consecutiveFailures: 0,
    firstLossAt: null,
  })
  await expectJob(server, lateOnce, { status: 'COMPLETED' })
  await expectJob(server, skippedOnce, { status: 'FAILED', runCount: 0 })
  await expectFires(server, barelyLate, ['SUCCESS'])

  await server.advanceTo(plus(newest, HOUR))
  await expectFires(server, fireOnce, ['SUCCESS', 'SUCCESS'])
  await expectJob(server, skip, { status: 'COMPLETED', runCount: 1, consecutiveSkips: 0 })
})

test('FIRE_ALL runs each missed occurrence in order, one at a time, and none is skipped for overlap', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), policy: { missed: 'FIRE_ALL' } })
  await server.downFor(3.5 * HOUR)
  await expectFires(server, job, ['RUNNING', 'PENDING', 'PENDING'])
  await server.advance(HOUR)
  await expectFires(server, job, ['RUNNING', 'PENDING', 'PENDING', 'PENDING'])

  for (const index of [0, 1, 2, 3]) {
    const { body, response } = await receiver.request(index)
    expect(body.data.scheduledFor).toBe(plus(job.nextFireAt, index * HOUR))
    expect(receiver.requests).toHaveLength(index + 1)
    response.writeHead(index === 1 ? 400 : 200).end()
  }
  const caughtUp = ['SUCCESS', 'FAILED TARGET_ERROR', 'SUCCESS', 'SUCCESS']
  await expectFires(server, job, caughtUp)

  await server.advanceTo(plus(job.nextFireAt, 4 * HOUR))
  await receiver.request(4)
  await server.advanceTo(plus(job.nextFireAt, 5 * HOUR))
  await expectFires(server, job, [...caughtUp, 'RUNNING', 'SKIPPED OVERLAP'])
})

test('FIRE_ALL runs the newest 1,000 at most, and no more than maxRuns', async () => {
  const server = await startCleanServer()
  const policy = { missed: 'FIRE_ALL' }
  const [job, limited] = await createJobs(server, [{ policy }, { policy, maxRuns: 2 }])
  await server.downFor(1200.5 * HOUR)
  await expectJob(server, job, { runCount: 1000, nextFireAt: plus(job.nextFireAt, 1200 * HOUR) })
  expect((await server.job(job.id, 'fires(last: 1) { nodes { scheduledFor missedOccurrences } }')).fires.nodes).toEqual(
    [{ scheduledFor: plus(job.nextFireAt, 200 * HOUR), missedOccurrences: 200 }],
  )
  await expectJob(server, limited, { status: 'COMPLETED', runCount: 2 })
  await expectFires(server, limited, ['SUCCESS', 'SUCCESS'])
})

test('an occurrence missed before endAt still fires late, and after expiresAt it is skipped', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(HOUR)
  const bound = plus(startAt, 2.5 * HOUR)
  const [ending, endingAll, expiring, expiringAll, once] = await createJobs(server, [
    { schedule: hourly({ startAt, endAt: bound }) },
    { schedule: hourly({ startAt, endAt: bound }), policy: { missed: 'FIRE_ALL' } },
    { schedule: hourly({ startAt }), expiresAt: bound },
    { schedule: hourly({ startAt }), expiresAt: bound, policy: { missed: 'FIRE_ALL' } },
    { schedule: onceAt(startAt), expiresAt: bound },
  ])
  await server.downFor(DAY)
  const last = { scheduledFor: plus(startAt, 2 * HOUR), missedOccurrences: 2 }
  expect(await expectFires(server, ending, ['SUCCESS'])).toMatchObject([last])
  await expectFires(server, endingAll, ['SUCCESS', 'SUCCESS', 'SUCCESS'])
  for (const job of [expiring, expiringAll]) {
    expect(await expectFires(server, job, ['SKIPPED SCHEDULE_EXHAUSTED'])).toMatchObject([last])
  }
  await expectFires(server, once, ['SKIPPED SCHEDULE_EXHAUSTED'])
  for (const job of [ending, endingAll, expiring, expiringAll, once]) {
    await expectJob(server, job, { status: 'EXPIRED', firstLossAt: null })
  }
})

test('years of missed seconds become one fire that counts them', async () => {
  const server = await startCleanServer()
  const startAt = '2090-01-01T00:00:00.000Z'
  const endAt = plus(startAt, 1000 * DAY)
  const jobs = await createJobs(server, [
    { schedule: { cron: { expression: '* * * * * *', timezone: 'Europe/Berlin', startAt, endAt } } },
    { schedule: { interval: { everySeconds: 1, startAt, endAt } } },
  ])
  await server.advanceTo(plus(endAt, DAY))
  for (const job of jobs) {
    await eventually(async () =>
      expect(await server.fires(job.id)).toMatchObject([{ scheduledFor: endAt, missedOccurrences: 86_400_000 }]),
    )
  }
})
