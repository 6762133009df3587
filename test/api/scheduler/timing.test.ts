import { expect, test } from 'vitest'
import { DAY, FIRE, HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import { shiftClock } from '../../support/clock.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  hourly,
  letSchedulerLook,
  message,
  onceAt,
  plus,
  replaceJob,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'

test('each kind of schedule fires at its occurrences and not before, and each fire stores one message', async () => {
  const server = await startCleanServer()
  const start = '2090-01-01T00:00:00.000Z'
  const [once, interval, cron] = await createJobs(server, [
    { schedule: onceAt('2090-01-01T02:00:00.123+02:00'), target: message('once', 'Grüße 🔥') },
    { schedule: hourly({ startAt: start }) },
    { schedule: { cron: { expression: '30 * * * *', timezone: 'Asia/Kolkata', startAt: start } } },
  ])
  await server.advanceTo(plus(start, -10 * MINUTE))
  await letSchedulerLook(server)
  for (const job of [once, interval, cron]) await expectFires(server, job, [])

  for (const [index, lateness] of [0, 20 * SECOND, 10 * MINUTE].entries()) {
    await server.advanceTo(plus(start, index * HOUR + lateness))
    for (const job of [interval, cron]) {
      const fires = await expectFires(server, job, Array(index + 1).fill('SUCCESS'))
      expect(fires[index]).toMatchObject({
        scheduledFor: plus(start, index * HOUR),
        missedOccurrences: 0,
        manual: false,
      })
    }
  }
  const [fire] = await expectFires(server, once, ['SUCCESS'])
  expect(fire).toMatchObject({
    scheduledFor: plus(start, 123),
    status: 'FINISHED',
    delivery: { status: 'DELIVERED', attempts: 1 },
    result: { source: 'SYSTEM' },
  })
  const { messages } = await server.query('{ messages(conversationId: "once") { nodes { id text fire { id } } } }')
  expect(messages.nodes).toEqual([{ id: fire.messageId, text: 'Grüße 🔥', fire: { id: fire.id } }])
  expect((await server.query('{ messages(conversationId: "room") { nodes { id } } }')).messages.nodes).toHaveLength(6)
})

test('the scheduler wakes by itself for a new job, although the next one is years away', async () => {
  const server = await startCleanServer()
  const distant = await server.createJob({ schedule: onceAt('9999-12-31T23:59:59.999Z') })
  const job = await server.createJob({ schedule: { cron: { expression: '* * * * * *' } }, maxRuns: 2 })
  await expectJob(server, job, { status: 'COMPLETED', runCount: 2 })
  for (const { scheduledFor, startedAt } of await server.fires(job.id)) expect(startedAt >= scheduledFor).toBe(true)
  expect(await server.job(distant.id)).toEqual(distant)
})

test('a clock that jumps back repeats nothing, also through a resume or an update', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(HOUR)
  const jobs = await createJobs(server, Array(3).fill({ schedule: hourly({ startAt }) }))
  await server.advanceTo(startAt)
  for (const job of jobs) await expectFires(server, job, ['SUCCESS'])

  await shiftClock(server.app.services.db, -30 * MINUTE)
  await setEnabled(server, jobs[1], false)
  await setEnabled(server, jobs[1], true)
  await replaceJob(server, jobs[2], { schedule: hourly({ startAt, endAt: server.inMs(DAY) }) })
  await server.advanceTo(plus(startAt, MINUTE))
  await letSchedulerLook(server)
  for (const job of jobs) await expectFires(server, job, ['SUCCESS'])
  await server.advanceTo(plus(startAt, HOUR))
  for (const job of jobs) await expectFires(server, job, ['SUCCESS', 'SUCCESS'])
})

test('an interval that was made while the clock ran ahead fires once that is corrected, unless its start was given', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(HOUR)
  const [plain, bound] = await createJobs(server, [{ schedule: hourly() }, { schedule: hourly({ startAt }) }])
  await shiftClock(server.app.services.db, -2.5 * HOUR)
  const nextFireAt = plus(plain.nextFireAt, -3 * HOUR)
  await until(async () => (await server.job(plain.id)).nextFireAt === nextFireAt)
  await server.advanceTo(nextFireAt)
  await expectFires(server, plain, ['SUCCESS'])
  expect((await server.job(bound.id)).nextFireAt).toBe(startAt)
})

test('endAt is inclusive and expiresAt exclusive, and a job expires only when its last fire has ended', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const startAt = server.inMs(HOUR)
  const bound = plus(startAt, HOUR)
  const [ending, expiring, paused, open] = await createJobs(server, [
    { schedule: hourly({ startAt, endAt: bound }) },
    { schedule: hourly({ startAt }), expiresAt: bound },
    { expiresAt: bound, enabled: false },
    { schedule: hourly({ startAt }), expiresAt: bound, target: webhook(receiver.url) },
  ])
  await server.advanceTo(startAt)
  const { response } = await receiver.request(0)
  await expectJob(server, expiring, { status: 'ACTIVE', runCount: 1, nextFireAt: null })

  await server.advanceTo(bound)
  await expectJob(server, ending, { status: 'EXPIRED', runCount: 2 })
  await expectJob(server, expiring, { status: 'EXPIRED', runCount: 1 })
  await expectJob(server, paused, { status: 'EXPIRED' })
  await expectFires(server, expiring, ['SUCCESS'])
  await expectJob(server, open, { status: 'FIRING' })
  response.end()
  await expectJob(server, open, { status: 'EXPIRED' })
})

test('jitter delays a lineage by a stable amount, which is neither in scheduledFor nor late nor missed', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(HOUR)
  const daily = { interval: { everySeconds: 86_400, startAt } }
  const jobs = await createJobs(server, Array(40).fill({ schedule: daily, policy: { jitterSeconds: 36_000 } }))
  const firesAt = async (time) => {
    await server.advanceTo(time)
    await letSchedulerLook(server)
    return Promise.all(jobs.map((job) => server.fires(job.id, `${FIRE} latenessMs`)))
  }
  const halfway = (await firesAt(plus(startAt, 5 * HOUR))).map((fires) => fires.length)
  expect(new Set(halfway)).toEqual(new Set([0, 1]))
  expect((await server.query('{ scheduler { overdueJobs } }')).scheduler.overdueJobs).toBe(0)
  expect((await firesAt(plus(startAt, 10 * HOUR))).flat().map((fire) => fire.scheduledFor)).toEqual(
    Array(40).fill(startAt),
  )

  await Promise.all(jobs.map((job) => replaceJob(server, job, { name: 'renamed' })))
  const delayOf = (fire) => Date.parse(fire.startedAt) - fire.latenessMs - Date.parse(fire.scheduledFor)
  const histories = await firesAt(plus(startAt, DAY + 10 * HOUR))
  for (const [first, second] of histories) {
    expect(delayOf(second)).toBe(delayOf(first))
    expect(delayOf(first)).toBeGreaterThanOrEqual(0)
    expect(delayOf(first)).toBeLessThanOrEqual(10 * HOUR)
  }

  const delay = Math.max(...histories.map(([first]) => delayOf(first)))
  const latest = jobs[histories.findIndex(([first]) => delayOf(first) === delay)]
  const { current } = await server.job(latest.id, 'current { id version }')
  await replaceJob(server, current, { policy: { missed: 'SKIP' } })
  await server.advanceTo(plus(startAt, 2 * DAY + delay))
  await expectFires(server, latest, ['SUCCESS', 'SUCCESS', 'SUCCESS'])
})

test('a herd of jobs on one instant makes one fire and one request each', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const runAt = server.inMs(HOUR)
  const jobs = await createJobs(server, Array(600).fill({ schedule: onceAt(runAt), target: webhook(receiver.url) }))
  await server.advanceTo(runAt)
  for (const index of jobs.keys()) (receiver.requests[index] ?? (await receiver.request(index))).response.end()
  await until(
    async () =>
      (await server.query('{ cronJobs(filter: { status: [COMPLETED] }) { totalCount } }')).cronJobs.totalCount === 600,
  )
  expect(receiver.requests.map(({ body }) => body.data.cronJobId).sort()).toEqual(jobs.map(({ id }) => id).sort())
})
