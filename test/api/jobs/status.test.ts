import { expect, test } from 'vitest'
import { DAY, HOUR, JOB, MINUTE } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  createJobs,
  duplicateJob,
  expectFires,
  expectJob,
  hourly,
  letSchedulerLook,
  onceAt,
  plus,
  replaceJob,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  storedState,
  versionOf,
  webhook,
} from '../../support/jobs.ts'

test('a job is FIRING while its fire is open, keeps its version, and completes when its last fire ends', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ maxRuns: 2, target: webhook(receiver.url) })
  const { version } = job
  await server.advanceTo(job.nextFireAt)
  const first = await receiver.request(0)
  await expectJob(server, job, {
    status: 'FIRING',
    runCount: 1,
    version,
    availableActions: ['UPDATE', 'PAUSE', 'CANCEL', 'DUPLICATE'],
  })
  expect(codesOf(await server.attempt('runCronJobNow', versionOf(job)))).toEqual(['JOB_FIRING'])
  first.response.end()
  await expectJob(server, job, { status: 'ACTIVE', runCount: 1, version })

  await server.advance(HOUR)
  const last = await receiver.request(1)
  await expectJob(server, job, { status: 'FIRING', runCount: 2, nextFireAt: null, version })
  last.response.writeHead(400).end()
  await expectJob(server, job, { status: 'COMPLETED', enabled: false, version: version + 1 })
})

test('a terminal job of any kind can only be duplicated, and drift is reported before its state', async () => {
  const server = await startCleanServer()
  const receiver = await startStatusReceiver()
  const runAt = server.inMs(HOUR)
  const [completed, failed, expired, cancelled] = await createJobs(server, [
    { schedule: onceAt(runAt) },
    { schedule: onceAt(runAt), maxRuns: 1, target: webhook(`${receiver.url}/404`) },
    { schedule: hourly({ startAt: runAt, endAt: runAt }) },
    {},
  ])
  await cancelJob(server, cancelled)
  await server.advanceTo(runAt)
  await expectFires(server, failed, ['FAILED TARGET_ERROR'])

  for (const [status, job] of Object.entries({
    COMPLETED: completed,
    FAILED: failed,
    EXPIRED: expired,
    CANCELLED: cancelled,
  })) {
    const ended = await expectJob(server, job, {
      status,
      nextFireAt: null,
      version: job.version + 1,
      availableActions: ['DUPLICATE'],
    })
    const before = await storedState(server)
    const withVersion = (seen) =>
      Promise.all([
        server.attempt('updateCronJob', { ...versionOf(seen), patch: { name: 'again' } }),
        server.attempt('runCronJobNow', versionOf(seen)),
        server.attempt('cancelCronJob', versionOf(seen)),
      ])
    expect((await withVersion(job)).flatMap(codesOf)).toEqual(Array(3).fill('DRIFT'))
    expect((await withVersion(ended)).flatMap(codesOf)).toEqual(Array(3).fill('JOB_TERMINAL'))
    for (const enabled of [true, false]) {
      expect(codesOf(await server.attempt('setCronJobEnabled', { id: job.id, enabled }))).toEqual(['JOB_TERMINAL'])
    }
    expect(await storedState(server)).toEqual(before)
    expect(await duplicateJob(server, job)).toMatchObject({ status: 'ACTIVE', enabled: false })
  }
})

test('a pause skips the waiting fire and lets the running one finish, and a resume starts afresh from now', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), policy: { overlap: 'QUEUE' } })
  await server.advanceTo(job.nextFireAt)
  const { response } = await receiver.request(0)
  await server.advance(HOUR)
  await expectFires(server, job, ['RUNNING', 'PENDING'])

  const paused = await setEnabled(server, job, false)
  expect(paused).toMatchObject({
    status: 'PAUSED',
    nextFireAt: null,
    runCount: 1,
    version: job.version + 1,
    availableActions: ['UPDATE', 'RESUME', 'CANCEL', 'DUPLICATE'],
  })
  expect((await server.fires(job.id))[1]).toMatchObject({
    result: { status: 'SKIPPED', reason: 'CANCELLED' },
    delivery: { status: 'SKIPPED', attempts: 0 },
  })
  response.writeHead(400).end()
  await expectJob(server, job, {
    status: 'PAUSED',
    consecutiveFailures: 1,
    consecutiveSkips: 1,
    firstLossAt: expect.any(String),
  })
  const before = await storedState(server)
  await setEnabled(server, job, false)
  expect(await storedState(server)).toEqual(before)

  await server.advanceTo(plus(job.nextFireAt, 5.5 * HOUR))
  const resumed = await setEnabled(server, job, true)
  expect(resumed).toMatchObject({
    status: 'ACTIVE',
    version: job.version + 2,
    nextFireAt: plus(job.nextFireAt, 6 * HOUR),
    consecutiveFailures: 0,
    consecutiveSkips: 0,
    firstLossAt: null,
  })
  expect(await setEnabled(server, job, true)).toEqual(resumed)
  await letSchedulerLook(server)
  await expectFires(server, job, ['FAILED TARGET_ERROR', 'SKIPPED CANCELLED'])
  expect(receiver.requests).toHaveLength(1)
})

test('a once job paused past its time stays paused until it is updated, and one paused in mid-fire does not fail', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const schedule = onceAt(server.inMs(HOUR))
  const [early, midway] = await createJobs(server, [{ schedule }, { schedule, target: webhook(receiver.url) }])
  const paused = await setEnabled(server, early, false)
  await server.advance(2 * HOUR)
  const { response } = await receiver.request(0)
  await setEnabled(server, midway, false)
  response.writeHead(400).end()
  await expectFires(server, midway, ['FAILED TARGET_ERROR'])

  for (const job of [early, midway]) {
    await expectJob(server, job, { status: 'PAUSED', availableActions: ['UPDATE', 'RUN_NOW', 'CANCEL', 'DUPLICATE'] })
    expect(codesOf(await server.attempt('setCronJobEnabled', { id: job.id, enabled: true }))).toEqual([
      'NO_FUTURE_OCCURRENCE',
    ])
  }
  const moved = await replaceJob(server, paused, { schedule: onceAt(server.inMs(HOUR)) })
  await server.advanceTo((await setEnabled(server, moved, true)).nextFireAt)
  await expectJob(server, moved, { status: 'COMPLETED' })
})

test("a duplicate is the caller's draft, which keeps past times for editing and neither fires nor expires", async () => {
  const server = await startCleanServer()
  const [editor, agent] = [await server.principal('EDITOR'), await server.principal('AGENT')]
  const expiresAt = server.inMs(90 * MINUTE)
  const job = await server.createJob({
    dedupeKey: 'key',
    labels: ['a'],
    maxRuns: 9,
    expiresAt,
    policy: { overlap: 'ALLOW' },
  })
  await server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level: 'MANAGE' })
  const early = await duplicateJob(server, job)
  await server.advanceTo(job.nextFireAt)
  await expectFires(server, job, ['SUCCESS'])
  await server.advance(DAY)
  await expectJob(server, job, { status: 'EXPIRED' })

  const draft = await duplicateJob(editor, job)
  await letSchedulerLook(server)
  expect(await server.job(early.id, 'status enabled recentFires { id }')).toEqual({
    status: 'ACTIVE',
    enabled: false,
    recentFires: [],
  })
  expect(draft.lineageId).not.toBe(job.lineageId)
  expect(
    await server.job(draft.id, `${JOB} createdBy { id } grants { level } recentFires { id } policy { overlap }`),
  ).toMatchObject({
    status: 'ACTIVE',
    enabled: false,
    nextFireAt: null,
    dedupeKey: null,
    replacesCronJobId: null,
    runCount: 0,
    labels: ['a'],
    maxRuns: 9,
    expiresAt,
    policy: { overlap: 'ALLOW' },
    createdBy: { id: editor.id },
    grants: [],
    recentFires: [],
  })
  expect(codesOf(await server.attempt('setCronJobEnabled', { id: draft.id, enabled: true }))).toEqual([
    'NO_FUTURE_OCCURRENCE',
  ])
  const enabled = await setEnabled(server, await replaceJob(server, draft, { expiresAt: null }), true)
  await server.advanceTo(enabled.nextFireAt)
  await expectFires(server, enabled, ['SUCCESS'])
})
