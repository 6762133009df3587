import { expect, test } from 'vitest'
import { HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import {
  codesOf,
  createJobs,
  expectFires,
  expectJob,
  jobInput,
  onceAt,
  plus,
  replaceJob,
  startCleanServer,
  startSilentReceiver,
  versionOf,
  webhook,
} from '../../support/jobs.ts'
import { fireNext, yearly } from '../../support/runs.ts'

const cron = (expression, timezone) => ({ cron: { expression, timezone } })

test('after the clock ran ahead and was corrected, a job fires again, except where it has a fire already', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(10 * MINUTE)
  const job = await server.createJob({ schedule: { interval: { everySeconds: 3600, startAt } } })
  await server.downFor(90 * MINUTE)
  await expectFires(server, job, ['SUCCESS'])
  await fireNext(server, job)
  await server.downFor(-130 * MINUTE)

  await expectJob(server, job, { nextFireAt: startAt })
  for (const hours of [0, 1, 2, 3]) {
    await server.advanceTo(plus(startAt, hours * HOUR))
    await until(async () => (await server.job(job.id)).nextFireAt > plus(startAt, hours * HOUR))
  }
  const fires = await expectFires(server, job, Array(4).fill('SUCCESS'))
  expect(fires.map(({ scheduledFor }) => scheduledFor)).toEqual(
    [0, 1, 2, 3].map((hours) => plus(startAt, hours * HOUR)),
  )
})

test('occurrences that come round again are not counted as missed when the clock then jumps past them', async () => {
  const server = await startCleanServer()
  const startAt = server.inMs(10 * MINUTE)
  const job = await server.createJob({ schedule: { interval: { everySeconds: 3600, startAt } } })
  for (const _ of [0, 1]) await fireNext(server, job)
  await server.downFor(-70 * MINUTE)
  await expectJob(server, job, { nextFireAt: startAt })

  await server.advanceTo(plus(startAt, 3 * HOUR))
  const fires = await expectFires(server, job, Array(3).fill('SUCCESS'))
  expect(fires.map(({ missedOccurrences }) => missedOccurrences)).toEqual([0, 0, 1])
})

test.each([
  ['just past', SECOND],
  ['just short of', -30 * SECOND],
])(
  'a clock that jumps back, and returns to %s where it was, finds nothing missed before a job was made',
  async (_, off) => {
    const server = await startCleanServer()
    await server.advanceTo('2090-01-15T12:30:00Z')
    const kinds = [
      { policy: { missed: 'FIRE_ONCE' } },
      { policy: { missed: 'SKIP' } },
      { policy: { missed: 'FIRE_ALL' } },
    ]
    const hourly = [...kinds, { target: { ping: {} } }].map((more) => ({ schedule: cron('0 * * * *'), ...more }))
    const jobs = await createJobs(server, hourly)
    const expectNext = (time) =>
      Promise.all(jobs.map((job) => expectJob(server, job, { nextFireAt: `2090-01-15T${time}:00.000Z` })))
    await server.downFor(-3 * HOUR)
    await expectNext('10:00')
    await server.advance(Date.parse('2090-01-15T12:30:00Z') + off - server.now())
    await expectNext('13:00')
    expect(await server.sql('SELECT "scheduledFor" FROM "Fire"')).toEqual([])

    await server.advanceTo('2090-01-15T13:00:00Z')
    await expectNext('14:00')
    await server.downFor(-3.5 * HOUR)
    await expectNext('10:00')
    await server.advance(Date.parse('2090-01-15T13:00:00Z') + off - server.now())
    await expectNext('14:00')
    expect(await server.sql('SELECT "scheduledFor", "missedOccurrences" FROM "Fire"')).toEqual(
      jobs.map(() => ({ scheduledFor: new Date('2090-01-15T13:00:00Z'), missedOccurrences: 0 })),
    )
  },
)

test('a job that was made while the clock ran ahead fires, and counts what it misses, from the corrected time', async () => {
  const server = await startCleanServer()
  await server.advanceTo('2090-01-15T12:30:00Z')
  const job = await server.createJob({ schedule: cron('0 * * * *') })
  await server.downFor(-10 * HOUR)
  await expectJob(server, job, { nextFireAt: '2090-01-15T03:00:00.000Z' })
  await server.downFor(8 * HOUR)
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([
    { scheduledFor: '2090-01-15T10:00:00.000Z', missedOccurrences: 7 },
  ])
})

test('a correction made while no server ran brings back the next try, and lets old events go', async () => {
  const server = await startCleanServer({ keepEventsHours: 1 })
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), schedule: yearly(server, 48 * HOUR) })
  const { id } = await fireNext(server, job)
  ;(await receiver.request(0)).response.writeHead(503, { 'retry-after': '200' }).end()
  await until(async () => (await server.fire(id)).delivery.lastError)
  await server.restart({ role: 'api' })
  await server.downFor(-48 * HOUR)
  await server.restart()
  ;(await receiver.request(1)).response.end()
  await expectFires(server, job, ['SUCCESS'])

  await until(async () => (await server.sql('SELECT FROM "Cluster" WHERE "clockJumpedAt" IS NULL')).length)
  await server.advance(2 * HOUR)
  await server.prune()
  expect(await server.sql('SELECT FROM "Event"')).toEqual([])
})

test.each([
  ['before either reading', '15:00', '2090-01-15T16:00:00.000Z', []],
  ['between the two', '16:30', '2090-01-16T16:00:00.000Z', ['2090-01-15T16:00:00.000Z']],
  ['after both', '18:00', '2090-01-16T16:00:00.000Z', ['2090-01-15T16:00:00.000Z']],
])('new zone rules that arrive %s move the stored next fire, and lose nothing', async (_, time, nextFireAt, fired) => {
  const server = await startCleanServer({ role: 'api' })
  await server.advanceTo('2090-01-15T00:00:00Z')
  const job = await server.createJob({ schedule: cron('0 9 * * *', 'America/Vancouver') })
  await until(async () => (await server.sql('SELECT FROM "Cluster" WHERE "tzdataVersion" IS NOT NULL')).length)
  await server.sql(`UPDATE "Lineage" SET "nextFireAt" = $1, "dueAt" = $1`, ['2090-01-15T17:00:00Z'])
  await server.sql(`UPDATE "Cluster" SET "tzdataVersion" = '2025c'`)
  await server.advanceTo(`2090-01-15T${time}:00Z`)
  await server.restart({ role: 'all' })
  await expectJob(server, job, { nextFireAt })
  expect((await server.fires(job.id)).map(({ scheduledFor }) => scheduledFor)).toEqual(fired)
  expect((await server.query('{ scheduler { tzdataVersion } }')).scheduler.tzdataVersion).toMatch(/^20\d\d[a-z]$/)
})

test('an update that gives no zone keeps the job’s, and null restores UTC', async () => {
  const server = await startCleanServer()
  const zoneOf = async ({ id }) =>
    (await server.job(id, 'schedule { ... on CronSchedule { timezone } }')).schedule.timezone
  const job = await server.createJob({ dedupeKey: 'key', schedule: cron('0 8 * * *', 'America/Los_Angeles') })
  const again = jobInput({ dedupeKey: 'key', schedule: cron('0 8 * * *') })
  expect(codesOf(await server.attempt('createCronJob', { job: again }))).toEqual(['DUPLICATE_KEY'])
  const kept = await replaceJob(server, job, { schedule: cron('0 9 * * *') })
  expect(await zoneOf(kept)).toBe('America/Los_Angeles')
  expect(await zoneOf(await replaceJob(server, kept, { schedule: cron('0 9 * * *', null) }))).toBe('UTC')
})

test('a once job up to a minute past fires at once, at creation only', async () => {
  const server = await startCleanServer()
  const runAt = server.inMs(-20 * SECOND)
  const job = await server.createJob({ schedule: onceAt(runAt) })
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([{ scheduledFor: runAt }])

  const tooOld = jobInput({ schedule: onceAt(server.inMs(-61 * SECOND)) })
  const update = { ...versionOf(await server.createJob()), patch: { schedule: onceAt(runAt) } }
  const paused = await server.createJob({ schedule: onceAt(runAt), enabled: false })
  for (const [name, input] of [
    ['createCronJob', { job: tooOld }],
    ['updateCronJob', update],
    ['setCronJobEnabled', { id: paused.id, enabled: true }],
  ]) {
    expect(codesOf(await server.attempt(name, input))).toEqual(['NO_FUTURE_OCCURRENCE'])
  }
})
