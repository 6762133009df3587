import { expect, test } from 'vitest'
import { DAY, HOUR, JOB, MINUTE } from '../../support/api.ts'
import {
  codesOf,
  duplicateJob,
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
  startStatusReceiver,
  versionOf,
  webhook,
} from '../../support/jobs.ts'

const suspend = (server, suspended) => server.mutate('setSchedulerSuspended', { suspended })

test('an update replaces the job, and the chain shares one lineage and one history', async () => {
  const server = await startCleanServer()
  const first = await server.createJob({ dedupeKey: 'key' })
  await server.advanceTo(first.nextFireAt)
  await expectFires(server, first, ['SUCCESS'])

  const payload = await server.mutate(
    'updateCronJob',
    { ...versionOf(first), patch: { name: 'second' } },
    `cronJobId replacesCronJobId cronJob { ${JOB} } replacedCronJob { ${JOB} }`,
  )
  const second = payload.cronJob
  expect(second.id).not.toBe(first.id)
  expect(payload).toMatchObject({
    cronJobId: second.id,
    replacesCronJobId: first.id,
    cronJob: { name: 'second', lineageId: first.lineageId, replacesCronJobId: first.id, dedupeKey: 'key', runCount: 1 },
    replacedCronJob: {
      id: first.id,
      name: 'job',
      status: 'CANCELLED',
      enabled: false,
      nextFireAt: null,
      cancellationReason: 'system:replaced',
      version: first.version + 1,
      availableActions: ['DUPLICATE'],
    },
  })

  const third = await replaceJob(server, second, { target: message('elsewhere') })
  await server.advanceTo(third.nextFireAt)
  for (const job of [first, second, third]) {
    const fires = await expectFires(server, job, ['SUCCESS', 'SUCCESS'])
    expect(fires.map(({ cronJob }) => cronJob.id)).toEqual([first.id, third.id])
    expect(await server.job(job.id, 'current { id }')).toEqual({ current: { id: third.id } })
  }
  expect(await server.job(first.id, 'nextFireAt nextOccurrences')).toEqual({ nextFireAt: null, nextOccurrences: [] })
  expect(
    await server.query(
      '{ live: cronJobs { nodes { id } } all: cronJobs(filter: { includeReplaced: true }) { totalCount } }',
    ),
  ).toEqual({ live: { nodes: [{ id: third.id }] }, all: { totalCount: 3 } })

  const stale = await server.attempt('updateCronJob', { ...versionOf(first), patch: {} })
  const reread = await server.attempt('updateCronJob', { ...versionOf(payload.replacedCronJob), patch: {} })
  expect([...codesOf(stale), ...codesOf(reread)]).toEqual(['DRIFT', 'JOB_TERMINAL'])
})

test('a patch keeps what it leaves out, clears with null, and replaces a target whole', async () => {
  const server = await startCleanServer()
  const url = 'http://127.0.0.1:9/hook'
  const optional = { dedupeKey: 'key', labels: ['a'], maxRuns: 5, expiresAt: server.inMs(DAY) }
  let job = await server.createJob({
    ...optional,
    policy: { overlap: 'QUEUE', maxAttempts: 3 },
    target: webhook(url, { method: 'PUT', payload: { a: 1 }, timeoutSeconds: 5 }),
  })
  const read = () =>
    server.job(
      job.id,
      `${JOB} policy { overlap maxAttempts missed } target { ... on WebhookTarget { method payload timeoutSeconds } }`,
    )

  job = await replaceJob(server, job, { policy: { missed: 'SKIP' } })
  expect(await read()).toMatchObject({
    ...optional,
    name: 'job',
    policy: { overlap: 'QUEUE', maxAttempts: 3, missed: 'SKIP' },
    target: { method: 'PUT', payload: { a: 1 }, timeoutSeconds: 5 },
  })

  const cleared = { dedupeKey: null, maxRuns: null, expiresAt: null }
  job = await replaceJob(server, job, { ...cleared, labels: null, policy: { maxAttempts: null }, target: webhook(url) })
  expect(await read()).toMatchObject({
    ...cleared,
    labels: [],
    policy: { overlap: 'QUEUE', maxAttempts: 15, missed: 'SKIP' },
    target: { method: 'POST', payload: null, timeoutSeconds: 60 },
  })

  for (const field of ['name', 'schedule', 'target']) {
    const { userErrors } = await server.attempt('updateCronJob', { ...versionOf(job), patch: { [field]: null } })
    expect(userErrors).toMatchObject([{ code: 'INVALID_INPUT', field: ['input', 'patch', field] }])
  }
})

test('the creator, grants, counters and the paused or draft state carry over', async () => {
  const server = await startCleanServer()
  const receiver = await startStatusReceiver()
  const [editor, agent] = [await server.principal('EDITOR'), await server.principal('AGENT')]
  const job = await editor.createJob({ target: webhook(`${receiver.url}/400`) })
  await server.advanceTo(job.nextFireAt)
  const { firstLossAt } = await expectJob(server, job, { consecutiveFailures: 1 })
  const granted = await server.mutate(
    'setGrant',
    { cronJobId: job.id, agentId: agent.id, level: 'READ' },
    'cronJob { version }',
  )
  expect(granted.cronJob.version).toBe(job.version + 1)

  const next = await replaceJob(server, await setEnabled(server, job, false), { name: 'next' })
  expect(await server.job(next.id, `${JOB} createdBy { id } grants { level agent { id } }`)).toMatchObject({
    status: 'PAUSED',
    enabled: false,
    nextFireAt: null,
    runCount: 1,
    consecutiveFailures: 1,
    firstLossAt,
    createdBy: { id: editor.id },
    grants: [{ level: 'READ', agent: { id: agent.id } }],
  })
  const draft = await replaceJob(server, await duplicateJob(server, next), { name: 'draft' })
  expect(draft).toMatchObject({ status: 'ACTIVE', enabled: false, nextFireAt: null })
})

test("an open fire stays the old job's, goes on, and settles the new job", async () => {
  const server = await startCleanServer()
  const [repeating, once] = [await startSilentReceiver(), await startSilentReceiver()]
  const job = await server.createJob({ target: webhook(repeating.url) })
  const single = await server.createJob({ target: webhook(once.url), schedule: onceAt(job.nextFireAt) })
  await server.advanceTo(job.nextFireAt)
  const requests = [await repeating.request(0), await once.request(0)]

  const next = await replaceJob(server, job, { target: message() })
  const nextSingle = await replaceJob(server, single, { name: 'renamed' })
  expect([next.status, nextSingle.status]).toEqual(['FIRING', 'FIRING'])
  requests[0].response.writeHead(400).end()
  requests[1].response.end()

  await expectJob(server, next, { status: 'ACTIVE', runCount: 1, consecutiveFailures: 1 })
  await expectJob(server, nextSingle, { status: 'COMPLETED', runCount: 1 })
  expect(await expectFires(server, next, ['FAILED TARGET_ERROR'])).toMatchObject([{ cronJob: { id: job.id } }])
  await expectJob(server, single, { status: 'CANCELLED', cancellationReason: 'system:replaced' })
})

test('an unchanged schedule loses and doubles no occurrence, and a changed one never fires for the past', async () => {
  const server = await startCleanServer()
  const [kept, changed] = [await server.createJob(), await server.createJob()]
  await suspend(server, true)
  await server.advanceTo(plus(changed.nextFireAt, 10 * MINUTE))
  const restated = await replaceJob(server, kept, { name: 'restated', schedule: hourly() })
  const startAt = server.inMs(-DAY - MINUTE)
  const moved = await replaceJob(server, changed, { schedule: hourly({ startAt }) })
  expect(moved.nextFireAt).toBe(plus(startAt, 25 * HOUR))
  await suspend(server, false)

  await expectFires(server, kept, ['SUCCESS'])
  await replaceJob(server, restated, { name: 'again' })
  await letSchedulerLook(server)
  await expectFires(server, changed, [])
  await server.advanceTo(plus(kept.nextFireAt, HOUR))
  expect(await expectFires(server, kept, ['SUCCESS', 'SUCCESS'])).toMatchObject([
    { scheduledFor: kept.nextFireAt },
    { scheduledFor: plus(kept.nextFireAt, HOUR), missedOccurrences: 0 },
  ])
})

test('raising maxRuns during the last run lets the job go on, and lowering it to the runs made is refused', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ maxRuns: 1, target: webhook(receiver.url) })
  await server.advanceTo(job.nextFireAt)
  const { response } = await receiver.request(0)
  const next = await replaceJob(server, job, { maxRuns: 2 })
  response.end()
  await expectJob(server, next, { status: 'ACTIVE', nextFireAt: plus(job.nextFireAt, HOUR) })
  const lowered = await server.attempt('updateCronJob', { ...versionOf(next), patch: { maxRuns: 1 } })
  expect(lowered.userErrors).toMatchObject([{ code: 'NO_FUTURE_OCCURRENCE', field: ['input', 'patch', 'maxRuns'] }])
})
