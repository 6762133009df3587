import { expect, onTestFinished, test, vi } from 'vitest'
import { serveAhead } from '../../src/engine/scheduling/serve-ahead.ts'
import { HOUR, SECOND, until } from '../support/api.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  message,
  onceAt,
  plus,
  replaceJob,
  requestConfirmation,
  setEnabled,
  startCleanServer,
  versionOf,
  webhook,
} from '../support/jobs.ts'
import { startReceiver } from '../support/receiver.ts'

const UNCOMMITTED_FIRES = `SELECT FROM pg_locks WHERE relation = '"Fire"'::regclass AND mode = 'RowExclusiveLock'
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

/** Serves the jobs due at `at` as the scheduler does, but so early that the test can act before the commit. */
async function prepare(server, at, share) {
  const { services, engine } = server.app
  const stopping = new AbortController()
  const committed = serveAhead(services.db, engine.dispatcher, new Date(at), stopping.signal, share)
  const stop = () => {
    stopping.abort()
    return committed
  }
  onTestFinished(async () => void (await stop()))
  await until(async () => (await server.sql(UNCOMMITTED_FIRES)).length > 0)
  return { committed, stop }
}

test('a fire that is prepared ahead is neither seen nor sent, and a stop leaves nothing of it', async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver()
  const runAt = server.inMs(HOUR)
  const jobs = await createJobs(
    server,
    [webhook(receiver.url), message()].map((target) => ({ schedule: onceAt(runAt), target })),
  )
  const look = () =>
    server.query('{ eventCursor fires { nodes { id } } cronJobs { nodes { status runCount nextFireAt } } }')
  const before = await look()
  const { stop } = await prepare(server, runAt)
  expect(await look()).toEqual(before)
  await server.createJob({ name: 'is not held up', enabled: false })

  expect(await stop()).toBe(false)
  expect(receiver.requests).toEqual([])
  await server.advanceTo(runAt)
  for (const job of jobs) await expectFires(server, job, ['SUCCESS'])
  expect(receiver.requests).toHaveLength(1)
})

test('a pause, cancel, replacement or suspension before the instant wins over the prepared fire', async () => {
  const server = await startCleanServer()
  const [receiver, elsewhere] = [await startReceiver(), await startReceiver()]
  const runAt = server.inMs(HOUR)
  const [paused, cancelled, replaced, bystander] = await createJobs(
    server,
    Array(4).fill({ schedule: onceAt(runAt), target: webhook(receiver.url) }),
  )
  const confirmation = await requestConfirmation(server, 'cancelCronJob', versionOf(cancelled))
  for (const interfere of [
    () => setEnabled(server, paused, false),
    () => server.approve(confirmation.id),
    () => replaceJob(server, replaced, { target: webhook(elsewhere.url) }),
    () => server.mutate('setSchedulerSuspended', { suspended: true }),
  ]) {
    const { committed } = await prepare(server, runAt)
    await interfere()
    expect(await committed).toBe(false)
  }

  await server.mutate('setSchedulerSuspended', { suspended: false })
  await server.advanceTo(runAt)
  for (const job of [replaced, bystander]) await expectFires(server, job, ['SUCCESS'])
  for (const job of [paused, cancelled]) await expectFires(server, job, [])
  expect(receiver.requests.map(({ body }) => body.data.cronJobId)).toEqual([bystander.id])
  expect(elsewhere.requests).toHaveLength(1)
})

test.each([1, 500])('of %i jobs on one instant, nothing is seen or sent before it', async (size) => {
  const server = await startCleanServer()
  const seenAt = []
  const receiver = await startReceiver((_request, response) => {
    seenAt.push(server.now())
    response.end()
  })
  const runAt = server.inMs(HOUR)
  const jobs = await createJobs(server, Array(size).fill({ schedule: onceAt(runAt), target: webhook(receiver.url) }))
  await server.advanceTo(Date.parse(runAt) - 1.5 * SECOND)
  const firstSight = async () => (await server.sql('SELECT cronfire_now() AS now FROM "Fire" LIMIT 1'))[0]?.now
  expect(+(await vi.waitUntil(firstSight, { timeout: 30 * SECOND, interval: 1 }))).toBeGreaterThanOrEqual(
    Date.parse(runAt),
  )
  await until(() => seenAt.length === size)
  expect(Math.min(...seenAt)).toBeGreaterThanOrEqual(Date.parse(runAt))
  await expectJob(server, jobs[0], { status: 'COMPLETED', runCount: 1 })
})

test('a node prepares only its share of a herd, and what nobody has prepared fires all the same', async () => {
  const server = await startCleanServer()
  const runAt = server.inMs(HOUR)
  const jobs = await createJobs(server, Array(7).fill({ schedule: onceAt(runAt), target: message() }))
  const unprepared = () => server.sql('SELECT FROM "Lineage" FOR KEY SHARE SKIP LOCKED')
  const { stop } = await prepare(server, runAt, 3)
  expect(await unprepared()).toHaveLength(4)

  await stop()
  await server.advanceTo(runAt)
  for (const job of jobs) await expectFires(server, job, ['SUCCESS'])
})

test('a job whose last fire ends while its instant is being prepared is prepared too', async () => {
  const server = await startCleanServer()
  const unanswered = []
  const receiver = await startReceiver((_request, response) => void unanswered.push(response))
  const [busy] = await createJobs(server, [{ target: webhook(receiver.url) }])
  await server.advanceTo(busy.nextFireAt)
  await until(() => unanswered.length === 1)
  const runAt = plus(busy.nextFireAt, HOUR)
  await createJobs(server, [{ schedule: onceAt(runAt) }])
  const unprepared = () => server.sql('SELECT FROM "Lineage" FOR KEY SHARE SKIP LOCKED')
  await prepare(server, runAt)
  expect(await unprepared()).toHaveLength(1)

  unanswered[0].end()
  await expectFires(server, busy, ['SUCCESS'])
  // An open transaction does not see the database's clock being moved.
  vi.spyOn(server.app.services.db.clock, 'nowMs').mockReturnValue(Date.parse(runAt) - HOUR / 3)
  await until(async () => (await unprepared()).length === 0)
  expect(receiver.requests).toHaveLength(1)
})
