import { randomUUID } from 'node:crypto'
import { expect, test, vi } from 'vitest'
import { HOUR, MINUTE } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  createJobs,
  duplicateJob,
  expectFires,
  outcomeOf,
  replaceJob,
  setEnabled,
  startCleanServer,
  versionOf,
} from '../../support/jobs.ts'
import { letPass, notificationsOf } from '../../support/runs.ts'
import { call, newMonitor, urlOf } from './support.ts'

const LOST = 'TIMEOUT TIMEOUT'
const outcomes = async (server, job) => (await server.fires(job.id)).map(outcomeOf)
const why = async (server, job) =>
  (await server.job(job.id, 'current { diagnosis { summary } }')).current.diagnosis.summary

test('each occurrence is a fire: on time, early, missing, late, failed and begun without an end', {
  tags: 'long',
}, async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server)
  await job.at(5)
  expect(await why(server, job)).toContain('waits for its ping')
  expect([await job.ping('', '3 rows'), await job.ping()]).toEqual([200, 200])
  await job.at(3600 - 50)
  await job.ping('/0')
  await job.at(2 * 3600 + 290)
  expect(await outcomes(server, job)).toEqual(['SUCCESS', 'SUCCESS', 'PENDING'])
  await job.at(2 * 3600 + 310)
  expect(await why(server, job)).toContain('was not heard from (no ping within 5 minutes)')
  await job.ping()
  expect(await server.job(job.id, 'failing')).toEqual({ failing: false })

  await job.at(3 * 3600)
  await job.ping('/start')
  for (const seconds of [250, 500, 750]) {
    await job.at(3 * 3600 + seconds)
    await job.ping('/log', 'going')
  }
  await job.ping('/7', 'no space')
  expect(await why(server, job)).toContain('reported a failure (exit code 7)')
  await job.at(3 * 3600 + 1000)
  await job.ping()
  await job.at(4 * 3600)
  await job.ping('/start')
  await job.at(4 * 3600 + 310)
  expect(await why(server, job)).toContain('began, but never reported its end')

  expect(await server.fires(job.id, 'origin startedAt result { status output } lateResult { status }')).toMatchObject([
    { origin: 'SCHEDULE', startedAt: null, result: { status: 'SUCCESS', output: '3 rows' } },
    { origin: 'SCHEDULE', result: { status: 'SUCCESS' } },
    { result: { status: 'TIMEOUT' }, lateResult: { status: 'SUCCESS' } },
    { startedAt: expect.any(String), result: { status: 'FAILED', output: 'no space' } },
    { origin: 'PING', result: { status: 'SUCCESS' } },
    { result: { status: 'TIMEOUT' }, lateResult: null },
  ])
  const kinds = (await notificationsOf(server, job)).map(({ kind }) => kind)
  expect(kinds).toEqual(['LOSS', 'RECOVERY', 'LOSS', 'LOSS'])
})

test('with several fires open, a ping finds its own by run id, and else the newest', async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server, { everySeconds: 60, policy: { overlap: 'SKIP' } })
  const [a, b] = [randomUUID(), randomUUID()]
  await job.at(1)
  await job.ping(`/start?rid=${a}`)
  await job.at(61)
  await job.ping(`/start?rid=${b}`)
  await job.ping(`/fail?rid=${a.toUpperCase()}`)
  await job.at(121)
  await job.ping(`/fail?rid=${a}`)
  await job.ping(`?rid=${b}`)
  await job.at(181)
  await job.ping()
  await job.ping()
  expect(await outcomes(server, job)).toEqual(['FAILED', 'SUCCESS', 'PENDING', 'SUCCESS'])
})

test('a repeat is known by its run id, however many fires stand between', async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server)
  const rids = Array.from({ length: 30 }, () => randomUUID())
  for (const rid of [...rids, ...rids]) expect(await job.ping(`?rid=${rid}`, rid)).toBe(200)
  const stored = await server.sql(`SELECT result->>'output' AS output FROM "Fire"`)
  expect(stored.map(({ output }) => output).sort()).toEqual(rids.sort())
})

test('the diagnosis finds a loss behind many fires that still wait', { tags: 'long' }, async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server, { everySeconds: 60, graceSeconds: 21 * 60 })
  for (let minute = 0; minute <= 21; minute++) await job.at(minute * 60 + 1)
  expect(await why(server, job)).toContain('was not heard from')
})

test('downtime, a quick restart and a suspension are not blamed on the job', { tags: 'long' }, async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server)
  await server.downFor(2 * HOUR + 20 * MINUTE)
  await job.at(2 * 3600 + 1200)
  await job.at(3 * 3600 + 10)
  await server.restart()
  await job.at(3 * 3600 + 400)
  const suspend = (suspended) => server.mutate('setSchedulerSuspended', { suspended })
  await suspend(true)
  await server.advance(HOUR)
  await job.ping()
  await server.advance(HOUR)
  await suspend(false)
  await job.at(5 * 3600 + 1000)
  const fires = await expectFires(server, job, ['SKIPPED MISSED', 'SKIPPED MISSED', 'SUCCESS', 'SKIPPED MISSED'])
  expect(fires[0].missedOccurrences).toBe(2)
  expect(await server.job(job.id, 'failing')).toEqual({ failing: false })
  expect(await why(server, job)).toContain('cronfire was down or suspended')
  await job.at(6 * 3600 + 400)
  expect((await outcomes(server, job)).at(-1)).toBe(LOST)
})

test('the URL outlives updates and pauses, can be rotated, and is for those who manage the job', async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server)
  const url = await urlOf(server, job)
  expect(url).toMatch(/\/ping\/[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/)
  const [viewer, agent] = [await server.principal('VIEWER'), await server.principal('AGENT')]
  await server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level: 'READ' })
  expect([await urlOf(viewer, job), await urlOf(agent, job)]).toEqual([null, null])
  expect(codesOf(await agent.attempt('rotatePingUrl', { id: job.id }))).toEqual(['FORBIDDEN'])

  const edited = await replaceJob(server, await server.job(job.id), { name: 'other', target: { ping: {} } })
  expect(await urlOf(server, edited)).toBe(url)
  expect(await urlOf(server, await duplicateJob(server, edited))).not.toBe(url)
  expect(edited.availableActions).not.toContain('RUN_NOW')
  expect(codesOf(await server.attempt('runCronJobNow', versionOf(edited)))).toEqual(['INVALID_INPUT'])

  await job.at(1)
  await setEnabled(server, edited, false)
  expect(await call(url)).toBe(200)
  const resumed = await setEnabled(server, edited, true)
  await server.mutate('rotatePingUrl', { id: edited.id })
  const fresh = await urlOf(server, edited)
  expect([await call(url), await call(fresh)]).toEqual([404, 200])
  expect(await outcomes(server, job)).toEqual(['SKIPPED CANCELLED', 'SUCCESS'])
  await cancelJob(server, resumed)
  expect(await call(`${fresh}/fail`)).toBe(410)
  await server.mutate('deleteCronJob', { id: edited.id })
  expect(await call(fresh)).toBe(404)
  expect(JSON.stringify(server.logs)).not.toContain(url.slice(-12))
})

test('bad calls are refused by cause, an unknown URL without the database, and size and rate are limited', {
  tags: 'long',
}, async () => {
  const server = await startCleanServer()
  const job = await newMonitor(server)
  const url = await urlOf(server, job)
  // The first pass of retention has many transactions of its own.
  await server.prune()
  const transaction = vi.spyOn(server.app.services.db, 'transaction')
  const unknown = await Promise.all(Array.from({ length: 50 }, () => call(`${server.url}/ping/${randomUUID()}`)))
  expect(new Set(unknown)).toEqual(new Set([404]))
  expect(transaction.mock.calls.length).toBeLessThan(10)
  const bad = ['/256', '/done', '/start/0', '?rid=a%20b'].map((suffix) => job.ping(suffix))
  expect(await Promise.all([...bad, call(url, undefined, 'DELETE')])).toEqual([400, 400, 400, 400, 405])

  const response = await fetch(`${url}/`, { method: 'POST', body: Buffer.alloc(3_000_000, 'a\0\xff', 'latin1') })
  expect([await response.text(), response.headers.get('ping-body-limit')]).toEqual(['OK', '100000'])
  const [{ result }] = await server.fires(job.id)
  expect([result.summary, result.output.length]).toEqual(['only the start of its output is kept', 100_000])

  const statuses = await Promise.all(Array.from({ length: 500 }, () => job.ping('/log', 'x')))
  expect(new Set(statuses)).toEqual(new Set([200, 429]))
  expect(await call(`${url}/fail`, undefined, 'HEAD')).toBe(200)
})

test('pings that come together share transactions', async () => {
  const server = await startCleanServer()
  const schedule = { once: { runAt: server.inMs(HOUR) } }
  await createJobs(server, Array(60).fill({ schedule, target: { ping: {} } }))
  const { cronJobs } = await server.query('{ cronJobs(first: 60) { nodes { target { ... on PingTarget { url } } } } }')
  let transactions = 0
  server.app.services.db.observers.add(({ name }) => (transactions += Number(name === 'ping')))
  await server.advance(HOUR)
  await Promise.all(cronJobs.nodes.map(({ target }) => call(target.url)))
  expect(await server.sql('SELECT state::text, count(*)::int FROM "CronJob" GROUP BY 1')).toEqual([
    { state: 'COMPLETED', count: 60 },
  ])
  expect(transactions).toBeLessThan(30)
})

test("a tenant's monitor needs leave, takes no room, counts for its quota, and goes with the tenant", async () => {
  const server = await startCleanServer()
  const api = server.inTenant('acme')
  await server.mutate('saveTenant', { key: 'acme' })
  const job = { name: 'job', schedule: { interval: { everySeconds: 60 } }, target: { ping: {} } }
  expect(codesOf(await api.attempt('createCronJob', { job }))).toEqual(['FORBIDDEN'])
  await server.mutate('saveTenant', { key: 'acme', allowedTargets: ['PING'], maxRunning: 1, maxFiresPerHour: 2 })
  const monitor = await newMonitor(server, { api, everySeconds: 60 })
  for (const seconds of [1, 61]) await monitor.at(seconds)
  await monitor.ping()
  await monitor.at(121)
  expect(await outcomes(api, monitor)).toEqual(['PENDING', 'SUCCESS', 'SKIPPED QUOTA'])
  await server.mutate('deleteTenant', { key: 'acme' })
  expect(await monitor.ping()).toBe(404)
  await letPass(server, HOUR)
})
