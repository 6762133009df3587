import { expect, test } from 'vitest'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  expectFires,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { fireNext, letPass, newAgent, notificationsOf, runNow, saveWorkflow, update } from '../../support/runs.ts'
import { ask, BACKFILL, daily, days, ended, expectBackfill, march, start } from './support.ts'

const STATE = 'status version nextFireAt runCount consecutiveFailures consecutiveSkips firstLossAt failing'
const timeOf = ({ body }) => body.data.scheduledFor

test('runs a span oldest first, leaves the job as it was, and a second time runs only what was lost', async () => {
  const server = await startCleanServer()
  let lost = [march(2), march(3), march(5)]
  const receiver = await startReceiver((request, response) => {
    response.writeHead(lost.includes(timeOf(request)) ? 400 : 200).end()
  })
  const job = await server.createJob({ schedule: daily, target: webhook(receiver.url) })
  const before = await server.job(job.id, STATE)
  const after = (await server.query('{ eventCursor }')).eventCursor
  const live = server.subscribe(`subscription { backfillChanged(after: "${after}") { backfill { ${BACKFILL} } } }`)

  const { confirmation } = await ask(server, job, days(5))
  expect(confirmation).toMatchObject({ summary: expect.stringContaining('Run 5 occurrences'), backfill: null })
  const approve = () => server.mutate('approveConfirmation', { id: confirmation.id }, 'backfill { id }')
  const [{ backfill }, twice] = await Promise.all([approve(), approve()])
  expect(twice.backfill).toEqual(backfill)
  await expectBackfill(server, backfill, { ...ended, status: 'COMPLETED', total: 5, succeeded: 2, failed: 3 })
  await until(() => live.events.at(-1)?.backfill.finishedAt)
  expect(receiver.requests.map(timeOf)).toEqual([1, 2, 3, 4, 5].map(march))
  expect(await server.job(job.id, STATE)).toEqual(before)
  expect((await notificationsOf(server)).map(({ summary }) => summary)).toEqual([
    expect.stringContaining(`lost its fire for ${march(2)}`),
    expect.stringContaining('lost 3 of its 5 fires'),
  ])

  lost = []
  await server.confirm('retryFire', { id: (await server.fires(job.id))[1].id })
  await expectFires(server, job, [
    'SUCCESS',
    'FAILED TARGET_ERROR',
    'SUCCESS',
    'FAILED TARGET_ERROR',
    'SUCCESS',
    'FAILED TARGET_ERROR',
  ])
  expect((await ask(server, job, days(5))).confirmation.summary).toMatch(/Run 2 occurrences.*leaves out 3/)
  const rest = await expectBackfill(server, await start(server, job, days(5)), { ...ended, total: 2, succeeded: 2 })
  const { fires } = await server.query(`{ fires(filter: { backfillId: "${rest.id}" }) { nodes { scheduledFor } } }`)
  expect(fires.nodes.map(({ scheduledFor }) => scheduledFor)).toEqual([march(5), march(3)])
  expect((await ask(server, job, days(5))).userErrors).toMatchObject([{ field: ['input', 'rerun'] }])
  await expectBackfill(server, await start(server, job, days(5, { rerun: true })), { ...ended, succeeded: 5 })

  await fireNext(server, job)
  await until(async () => (await server.job(job.id)).status === 'ACTIVE')
  await runNow(server, job)
  const origins = (await server.fires(job.id, 'origin manual')).map(({ origin, manual }) => `${origin} ${manual}`)
  expect([...new Set(origins)]).toEqual(['BACKFILL true', 'RETRY true', 'SCHEDULE false', 'RUN_NOW true'])
})

test('refuses what it cannot or should not run, and names the input', async () => {
  const server = await startCleanServer()
  const job = await server.createJob({ schedule: { interval: { everySeconds: 60 } } })
  const minutes = (count) => ({ from: march(1), until: new Date(Date.parse(march(1)) + count * MINUTE).toISOString() })
  const cases = [
    [minutes(100_001), 'from', /100,001 occurrences.*100,000 at most/],
    [{ from: '1970-01-01T00:00:00Z', until: march(1) }, 'from', /100,000 at most/],
    [minutes(0), 'from', /before until/],
    [{ from: march(1), until: server.inMs(HOUR) }, 'until', /after now/],
    [days(1, { concurrency: 0 }), 'concurrency', /1 to 50/],
    [days(1, { expectedVersion: 7 }), 'expectedVersion', /has changed/],
  ]
  for (const [span, field, message] of cases) {
    const { userErrors } = await ask(server, job, span)
    expect(userErrors).toMatchObject([{ field: ['input', field], message: expect.stringMatching(message) }])
  }
  const { confirmation } = await ask(server, job, minutes(100_000))
  expect(confirmation.summary).toContain('Run 100,000 occurrences')
  await update(server, job, { name: 'other' })
  expect(codesOf(await server.attempt('approveConfirmation', { id: confirmation.id }))).toEqual(['DRIFT'])
  expect(await server.fires(job.id)).toEqual([])
})

test('is made as it goes, so many at a time, and outlasts a restart, a pause and a new name', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ schedule: daily, target: agent.target })
  const backfill = await start(server, job, days(7, { concurrency: 3 }))
  await expectBackfill(server, backfill, { running: 3, remaining: 4 })
  expect(codesOf(await ask(server, job, days(2)))).toEqual(['JOB_FIRING'])
  await setEnabled(server, job, false)
  await update(server, job, { name: 'renamed' })
  await server.restart()

  const claims = await agent.claim({ limit: 10 })
  expect(claims.map(({ fire }) => fire.scheduledFor)).toEqual([1, 2, 3].map(march))
  await agent.report(claims[1])
  await expectBackfill(server, backfill, { succeeded: 1, running: 3, remaining: 3 })

  expect(codesOf(await agent.attempt('stopBackfill', { id: backfill.id }))).toEqual(['FORBIDDEN'])
  const stranger = await newAgent(server)
  expect(codesOf(await stranger.attempt('stopBackfill', { id: backfill.id }))).toEqual(['NOT_FOUND'])
  await server.mutate('stopBackfill', { id: backfill.id })
  await expectBackfill(server, backfill, { status: 'STOPPED', skipped: 1, running: 2, finishedAt: null })
  await Promise.all([agent.report(claims[0]), agent.report(claims[2], 'FAILED')])
  await expectBackfill(server, backfill, { ...ended, status: 'STOPPED', succeeded: 2, failed: 1, remaining: 3 })
  expect(await server.fires(job.id)).toHaveLength(4)
})

test.each(['SKIP', 'QUEUE', 'REPLACE', 'ALLOW'])('under %s a scheduled fire starts on time', async (overlap) => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ schedule: daily, target: webhook(receiver.url), policy: { overlap } })
  const backfill = await start(server, job, days(2))
  const first = await receiver.request(0)
  await fireNext(server, job)
  const scheduled = await receiver.request(1)
  await expectFires(server, job, ['RUNNING', 'RUNNING'])
  first.response.end()
  const waits = { running: 0, note: expect.stringContaining('other work') }
  await expectBackfill(server, backfill, { succeeded: 1, ...(overlap === 'ALLOW' ? { running: 1 } : waits) })
  scheduled.response.end()
  ;(await receiver.request(2)).response.end()
  await expectFires(server, job, ['SUCCESS', 'SUCCESS', 'SUCCESS'])
})

test('its fire keeps its tries past the next occurrence', async () => {
  const server = await startCleanServer()
  let isUp = false
  const receiver = await startReceiver(({ body }, response) => {
    response.writeHead(isUp || !body.data.manual ? 200 : 503).end()
  })
  const job = await server.createJob({ schedule: daily, target: webhook(receiver.url) })
  const backfill = await start(server, job, days(1))
  await until(async () => (await server.fires(job.id))[0]?.delivery.lastError)
  await fireNext(server, job)
  await expectFires(server, job, ['RUNNING', 'SUCCESS'])
  isUp = true
  await server.advance(10 * MINUTE)
  await expectBackfill(server, backfill, { ...ended, succeeded: 1 })
})

test('work that goes on after its timeout keeps no occurrence waiting', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const schedule = { interval: { everySeconds: 3600 } }
  const job = await server.createJob({ schedule, target: agent.target, policy: { silenceTimeoutSeconds: 600 } })
  const backfill = await start(server, job, { from: server.inMs(-90 * MINUTE), until: server.inMs(-30 * MINUTE) })
  const claim = await until(async () => (await agent.claim())[0])
  await letPass(server, 59 * MINUTE)
  await expectBackfill(server, backfill, { ...ended, failed: 1 })
  await agent.heartbeat(claim)
  const fire = await fireNext(server, job)
  expect((await agent.claim()).map((each) => each.fire.id)).toEqual([fire.id])
  await agent.report(claim)
  expect(await server.sql('SELECT "openLateRuns", "openManualFires" FROM "Lineage"')).toEqual([
    { openLateRuns: 0, openManualFires: 0 },
  ])
})

test('a cancel or a new target stops it, and a calendar holds at once', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const save = (dates) => server.mutate('saveCalendar', { name: 'off', dates }, 'calendar { id }')
  const except = { calendarIds: [(await save(['2024-03-01'])).calendar.id] }
  const changes = [
    [(job) => cancelJob(server, job), { status: 'STOPPED', remaining: 2, note: 'The job was cancelled.' }],
    [(job) => update(server, job, { target: webhook(`${receiver.url}/new`) }), { status: 'STOPPED', remaining: 2 }],
    [() => save(['2024-03-03', '2024-03-04']), { status: 'COMPLETED', total: 1 }],
  ]
  for (const [index, [change, outcome]] of changes.entries()) {
    const job = await server.createJob({ schedule: daily, except, target: webhook(receiver.url) })
    const backfill = await start(server, job, days(4))
    expect(backfill.total).toBe(3)
    const request = await receiver.request(index)
    expect(timeOf(request)).toBe(march(2))
    await change(job)
    request.response.end()
    await expectBackfill(server, backfill, { ...ended, succeeded: 1, ...outcome })
  }
  expect(receiver.requests).toHaveLength(3)
})

test('counts a workflow by its run', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const workflowId = await saveWorkflow(server, { call: webhook(receiver.url) })
  const job = await server.createJob({ schedule: daily, target: { workflow: { workflowId } } })
  const backfill = await start(server, job, days(2))
  ;(await receiver.request(0)).response.end()
  const second = await receiver.request(1)
  await expectBackfill(server, backfill, { succeeded: 1, running: 1 })
  second.response.writeHead(400).end()
  await expectBackfill(server, backfill, { ...ended, succeeded: 1, failed: 1 })
  expect((await ask(server, job, days(2))).confirmation.summary).toContain('Run 1 occurrence ')
})

test('two nodes make each fire once, and the summary says when retention has deleted successes', async () => {
  const server = await startCleanServer({ keepSuccesses: 100 })
  if (server.database.databaseUrl) await startCleanServer({ database: server.database, keepSuccesses: 100 })
  const job = await server.createJob({ schedule: { cron: { expression: '0 * * * *' } } })
  await expectBackfill(server, await start(server, job, days(10)), { ...ended, total: 240, succeeded: 240 })
  expect(
    await server.sql('SELECT count(*)::int AS n, count(DISTINCT "scheduledFor")::int AS times FROM "Fire"'),
  ).toEqual([{ n: 240, times: 240 }])
  const summary = async () => (await ask(server, job, days(11))).confirmation
  const earlier = await summary()
  expect(earlier.summary).toMatch(/^Run 24 occurrences(?!.*on record)/)
  await server.prune()
  expect((await summary()).summary).toMatch(/^Run 164 occurrences.*no longer be on record/)
  expect(codesOf(await server.attempt('approveConfirmation', { id: earlier.id }))).toEqual(['DRIFT'])
})

test("it leaves room in its tenant's quotas, and goes with the tenant", async () => {
  const server = await startCleanServer()
  await server.mutate('saveTenant', { key: 'acme', maxFiresPerHour: 6, maxRunning: 3 })
  const tenant = server.inTenant('acme')
  const job = await tenant.createJob({ schedule: { cron: { expression: '0 9 * 3 *' } } })
  const backfill = await start(tenant, job, days(5))
  await expectBackfill(tenant, backfill, { succeeded: 3, note: expect.stringContaining('maxFiresPerHour') })
  await server.advance(HOUR + MINUTE)
  await expectBackfill(tenant, backfill, { ...ended, succeeded: 5 })

  await server.mutate('saveTenant', { key: 'acme', maxFiresPerHour: 1000, allowedTargets: ['AGENT'] })
  const agent = await newAgent(tenant)
  const slow = await agent.createJob({ schedule: daily, target: agent.target })
  await expectBackfill(tenant, await start(tenant, slow, days(9, { concurrency: 5 })), { running: 2 })
  await server.mutate('deleteTenant', { key: 'acme' })
  await until(async () => (await server.sql('SELECT FROM "Backfill"')).length === 0)
})
