import { expect, test } from 'vitest'
import { DAY, HOUR, JOB } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  createJobs,
  expectJob,
  hourly,
  jobInput,
  message,
  onceAt,
  plus,
  replaceJob,
  setEnabled,
  startCleanServer,
  storedState,
  versionOf,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'

test('a new job waits for its first occurrence, under the default policy, and has proved nothing yet', async () => {
  const server = await startCleanServer()
  const { cronJob, nextOccurrences } = await server.mutate(
    'createCronJob',
    { job: jobInput({ labels: ['a'] }) },
    `nextOccurrences cronJob { ${JOB} createdAt recentFires { id } current { id } createdBy { role }
       policy { missed overlap jitterSeconds maxAttempts pauseAfterLosses pauseAfterSeconds } }`,
  )
  expect(cronJob).toMatchObject({
    status: 'ACTIVE',
    enabled: true,
    labels: ['a'],
    nextFireAt: plus(cronJob.createdAt, HOUR),
    runCount: 0,
    replacesCronJobId: null,
    recentFires: [],
    current: { id: cronJob.id },
    createdBy: { role: 'ADMIN' },
    availableActions: ['UPDATE', 'PAUSE', 'RUN_NOW', 'CANCEL', 'DUPLICATE'],
    policy: {
      missed: 'FIRE_ONCE',
      overlap: 'SKIP',
      jitterSeconds: 0,
      maxAttempts: 15,
      pauseAfterLosses: 10,
      pauseAfterSeconds: 604_800,
    },
  })
  expect(nextOccurrences).toEqual([1, 2, 3, 4, 5].map((k) => plus(cronJob.createdAt, k * HOUR)))
  expect(await server.createJob({ enabled: false })).toMatchObject({
    status: 'PAUSED',
    enabled: false,
    nextFireAt: null,
  })

  const expression = ' 30  9\t* * mon-FRI '
  const startAt = '2090-07-01T00:00:00Z'
  const cron = await server.createJob({ schedule: { cron: { expression, timezone: 'Europe/Berlin', startAt } } })
  expect(await server.job(cron.id, 'nextFireAt schedule { description ... on CronSchedule { expression } }')).toEqual({
    nextFireAt: '2090-07-03T07:30:00.000Z',
    schedule: { expression, description: expect.stringContaining('09:30') },
  })
})

test('an enabled job needs a future occurrence, and a dry run checks the same and writes nothing', async () => {
  const server = await startCleanServer()
  const job = await server.createJob()
  const before = await storedState(server)
  const past = server.inMs(-DAY)
  const hopeless = [
    { schedule: onceAt(past) },
    { schedule: hourly({ startAt: server.inMs(-2 * DAY), endAt: past }) },
    { schedule: { cron: { expression: '@daily', endAt: past } } },
    { expiresAt: server.inMs(HOUR / 2) },
  ]
  for (const dryRun of [false, true]) {
    for (const patch of hopeless) {
      const created = await server.attempt('createCronJob', { dryRun, job: jobInput(patch) })
      const updated = await server.attempt('updateCronJob', { dryRun, ...versionOf(job), patch })
      expect([...codesOf(created), ...codesOf(updated)]).toEqual(['NO_FUTURE_OCCURRENCE', 'NO_FUTURE_OCCURRENCE'])
    }
  }

  const runAt = server.inMs(DAY)
  const dry = { dryRun: true, idempotencyKey: 'dry' }
  const input = jobInput({ schedule: onceAt(runAt), dedupeKey: 'dry' })
  expect(await server.mutate('createCronJob', { ...dry, job: input }, 'cronJob { id } nextOccurrences')).toMatchObject({
    cronJob: null,
    nextOccurrences: [runAt],
  })
  expect((await server.mutate('createCronJobs', { ...dry, jobs: [input] }, 'cronJobs { id }')).cronJobs).toEqual([])
  const update = { ...dry, ...versionOf(job), patch: { schedule: onceAt(runAt) } }
  expect(
    await server.mutate('updateCronJob', update, 'cronJob { id } cronJobId nextOccurrences changedFields'),
  ).toMatchObject({
    cronJob: null,
    cronJobId: null,
    nextOccurrences: [runAt],
    changedFields: ['schedule'],
  })
  expect(await storedState(server)).toEqual(before)
})

test('a bulk create takes up to 1,000 jobs, all or none, and names each bad one', async () => {
  const server = await startCleanServer()
  await server.createJob({ dedupeKey: 'taken' })
  const before = await storedState(server)
  const jobs = [
    {},
    { schedule: { cron: { expression: '61 * * * *' } } },
    { schedule: onceAt(server.inMs(-DAY)) },
    { dedupeKey: 'taken', name: 'other' },
    { dedupeKey: 'new' },
    { dedupeKey: 'new', name: 'other' },
    { target: webhook('ftp://127.0.0.1/') },
  ].map(jobInput)
  const { userErrors } = await server.attempt('createCronJobs', { jobs })
  expect(userErrors.map(({ code, field }) => `${code} ${field.join('.')}`)).toEqual([
    'INVALID_INPUT input.jobs.1.schedule.cron.expression',
    'NO_FUTURE_OCCURRENCE input.jobs.2.schedule',
    'DUPLICATE_KEY input.jobs.3.dedupeKey',
    'DUPLICATE_KEY input.jobs.5.dedupeKey',
    'INVALID_INPUT input.jobs.6.target.webhook.url',
  ])
  const names = Array.from({ length: 1001 }, (_, index) => ({ name: `job ${index}` }))
  expect((await server.attempt('createCronJobs', { jobs: names.map(jobInput) })).userErrors).toMatchObject([
    { code: 'INVALID_INPUT', field: ['input', 'jobs'], message: expect.stringMatching(/1,?000/) },
  ])
  expect(await createJobs(server, [])).toEqual([])
  expect(await storedState(server)).toEqual(before)
  expect(await createJobs(server, names.slice(1))).toMatchObject(names.slice(1))
})

test('a dedupe key is unique among live jobs, shared by people, and apart for each agent', async () => {
  const server = await startCleanServer()
  const [editor, agent, otherAgent] = await Promise.all(
    ['EDITOR', 'AGENT', 'AGENT'].map((role, index) => server.principal(role, { name: `caller ${index}` })),
  )
  const byKey = async (api) => (await api.query('{ cronJobByKey(dedupeKey: "key") { id } }')).cronJobByKey?.id
  const target = webhook((await startReceiver()).url, { payload: { a: 1, b: 2 }, headers: [{ name: 'X', value: '1' }] })
  const definition = { dedupeKey: 'key', labels: ['a', 'b'], target }
  const first = await server.createJob(definition)
  const reordered = {
    ...definition,
    labels: ['b', 'a'],
    target: { webhook: { ...target.webhook, payload: { b: 2, a: 1 } } },
  }
  expect((await editor.createJob(reordered)).id).toBe(first.id)

  const otherHeader = { webhook: { ...target.webhook, headers: [{ name: 'X', value: '2' }] } }
  for (const other of [{ name: 'other' }, { target: otherHeader }, { policy: { overlap: 'ALLOW' } }, { maxRuns: 3 }]) {
    const refused = await editor.attempt('createCronJob', { job: jobInput({ ...definition, ...other }) })
    expect(codesOf(refused)).toEqual(['DUPLICATE_KEY'])
  }
  const rival = await server.createJob()
  const taking = await server.attempt('updateCronJob', { ...versionOf(rival), patch: { dedupeKey: 'key' } })
  expect(codesOf(taking)).toEqual(['DUPLICATE_KEY'])

  const own = await agent.createJob({ dedupeKey: 'key', target: message() })
  const others = await otherAgent.createJob({ dedupeKey: 'key', target: message() })
  expect(await Promise.all([editor, agent, otherAgent].map(byKey))).toEqual([first.id, own.id, others.id])
  expect(new Set([first.id, own.id, others.id]).size).toBe(3)

  const paused = await setEnabled(server, await replaceJob(server, first, { name: 'renamed' }), false)
  expect(await byKey(server)).toBe(paused.id)
  await cancelJob(server, paused)
  expect(await byKey(server)).toBeUndefined()
  const again = await server.createJob({ dedupeKey: 'key', maxRuns: 1 })
  await server.advanceTo(again.nextFireAt)
  await expectJob(server, again, { status: 'COMPLETED' })
  expect((await server.createJob({ dedupeKey: 'key', maxRuns: 1 })).id).not.toBe(again.id)
})
