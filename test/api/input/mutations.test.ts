import { expect, test } from 'vitest'
import {
  hourly,
  jobInput,
  message,
  onceAt,
  startCleanServer,
  storedState,
  versionOf,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'

const HOOK = 'http://127.0.0.1:9/hook'
const cron = (expression, more = {}) => ({ schedule: { cron: { expression, ...more } } })
const runAt = (time) => ({ schedule: onceAt(time) })
const hook = (more) => ({ target: webhook(HOOK, more) })
const header = (name, value) => hook({ headers: [{ name, value }] })
const nested = (depth) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`)

/** A bad part of a job, the field that the error must name, and the cause that its message must give. */
const badJobs = [
  [cron('* * * *'), 'schedule.cron.expression', /fields/],
  [cron(''), 'schedule.cron.expression', /empty|fields/],
  [cron('0 24 * * *'), 'schedule.cron.expression', /24/],
  [cron('0 0 12 ? * 2'), 'schedule.cron.dialect', /ambiguous/],
  [cron('@reboot'), 'schedule.cron.expression', /@reboot/],
  [cron('H * * * *'), 'schedule.cron.expression', /jitter/],
  [cron('0 0 30 2 *'), 'schedule.cron.expression', /never/],
  [cron(`${'1,'.repeat(5000)}1 * * * *`), 'schedule.cron.expression', /longer than/],
  [cron('@daily', { timezone: 'Mars/Olympus' }), 'schedule.cron.timezone', /Mars\/Olympus/],
  [cron('@daily', { timezone: '' }), 'schedule.cron.timezone', /zone/],
  [
    cron('@daily', { startAt: '2091-01-01T00:00:00Z', endAt: '2090-01-01T00:00:00Z' }),
    'schedule.cron.endAt',
    /before startAt/,
  ],
  [{ schedule: hourly({ everySeconds: 0 }) }, 'schedule.interval.everySeconds', /from 1/],
  [runAt('tomorrow'), 'schedule.once.runAt', /not a valid date/],
  [runAt('2090-02-30T00:00:00Z'), 'schedule.once.runAt', /not a valid date/],
  [runAt('2090-01-01T09:00:00'), 'schedule.once.runAt', /time zone/],
  [runAt(3786912000), 'schedule.once.runAt', /not a valid date/],
  [runAt('9999-12-31T23:59:59-01:00'), 'schedule.once.runAt', /9999/],
  [{ expiresAt: '0000-01-01T00:00:00Z' }, 'expiresAt', /1970/],
  [{ name: ' \t' }, 'name', /empty/],
  [{ name: 'x'.repeat(100_000) }, 'name', /longer than/],
  [{ name: 'a\0b' }, 'name', /NUL/],
  [{ name: 'a\ud83d' }, 'name', /surrogate/],
  [{ dedupeKey: '' }, 'dedupeKey', /empty/],
  [{ labels: ['fine', 'a\0'] }, 'labels.1', /NUL/],
  [{ labels: Array.from({ length: 1000 }, (_, index) => `label ${index}`) }, 'labels', /more than/],
  [{ maxRuns: 0 }, 'maxRuns', /from 1/],
  [{ policy: { maxAttempts: 0 } }, 'policy.maxAttempts', /from 1/],
  [{ policy: { jitterSeconds: -1 } }, 'policy.jitterSeconds', /from 0/],
  [{ target: message(' ') }, 'target.message.conversationId', /empty/],
  [{ target: message('room', 'x'.repeat(200_000)) }, 'target.message.text', /longer than/],
  ...[
    'hook.test/path',
    'ftp://127.0.0.1/',
    'file:///tmp/x',
    'http://',
    'http://127.0.0.1:99999/',
    `${HOOK}\r\nX: 1`,
  ].map((url) => [{ target: webhook(url) }, 'target.webhook.url', /URL/]),
  [{ target: webhook(HOOK + 'x'.repeat(10_000)) }, 'target.webhook.url', /longer than/],
  [hook({ method: 'CONNECT' }), 'target.webhook.method', /one of/],
  [hook({ timeoutSeconds: 0 }), 'target.webhook.timeoutSeconds', /from 1/],
  [hook({ method: 'GET', payload: 1 }), 'target.webhook.payload', /no body/],
  [hook({ payload: { deep: ['a\0'] } }), 'target.webhook.payload', /NUL/],
  [hook({ payload: { 'a\0': 1 } }), 'target.webhook.payload', /NUL/],
  [hook({ payload: 'x'.repeat(300_000) }), 'target.webhook.payload', /larger than/],
  [hook({ payload: nested(33) }), 'target.webhook.payload', /nested/],
  [header('X-Key', 'a\r\nInjected: 1'), 'target.webhook.headers.0.value', /line break/],
  [header('X Key', 'a'), 'target.webhook.headers.0.name', /header name/],
  [header('Webhook-Signature', 'a'), 'target.webhook.headers.0.name', /reserved/],
  [header('X-Key', undefined), 'target.webhook.headers.0.value', /needs a value/],
]

test('a bad job gets an error that names the field and the cause, and nothing is written', async () => {
  const server = await startCleanServer()
  const job = await server.createJob()
  const before = await storedState(server)
  const refusal = (path, cause) => ({
    code: 'INVALID_INPUT',
    field: expect.toSatisfy((field) => `${field.join('.')}.`.startsWith(`${path}.`), path),
    message: expect.stringMatching(cause),
  })
  const bulk = await server.attempt('createCronJobs', { jobs: [...badJobs.map(([bad]) => jobInput(bad)), jobInput()] })
  expect(bulk.userErrors.toSorted((a, b) => a.field[2] - b.field[2])).toEqual(
    badJobs.map(([, field, cause], index) => refusal(`input.jobs.${index}.${field}`, cause)),
  )
  for (const [index, [bad, field, cause]] of badJobs.entries()) {
    const [path, { userErrors }] =
      index % 2
        ? ['input.job', await server.attempt('createCronJob', { job: jobInput(bad) })]
        : ['input.patch', await server.attempt('updateCronJob', { ...versionOf(job), patch: bad })]
    expect.soft(userErrors).toEqual([refusal(`${path}.${field}`, cause)])
  }
  expect(await storedState(server)).toEqual(before)
})

test('a bad id, key or reason is refused by name, and so is a schedule of two kinds or none', async () => {
  const server = await startCleanServer()
  const job = await server.createJob()
  const before = await storedState(server)
  const mutations = {
    updateCronJob: { expectedVersion: 1, patch: {} },
    setCronJobEnabled: { enabled: false },
    duplicateCronJob: {},
    cancelCronJob: { expectedVersion: 1 },
    runCronJobNow: { expectedVersion: 1 },
    approveConfirmation: {},
    rejectConfirmation: {},
  }
  const ids = [
    [`${job.id.slice(0, -10)}0000000000`, 'NOT_FOUND'],
    ['', 'NOT_FOUND'],
    ['x'.repeat(100_000), 'NOT_FOUND'],
    ['a\0', 'INVALID_INPUT'],
  ]
  for (const [name, rest] of Object.entries(mutations)) {
    for (const [id, code] of ids) {
      expect
        .soft((await server.attempt(name, { id, ...rest })).userErrors, name)
        .toMatchObject([{ code, field: ['input', 'id'] }])
    }
  }
  for (const [field, values] of Object.entries({
    idempotencyKey: ['', 'x'.repeat(10_000), 'a\0'],
    reason: ['system:replaced', 'x'.repeat(10_000), 'a\0'],
  })) {
    for (const value of values) {
      const { userErrors } = await server.attempt('cancelCronJob', { ...versionOf(job), [field]: value })
      expect.soft(userErrors).toMatchObject([{ code: 'INVALID_INPUT', field: ['input', field] }])
    }
  }
  for (const schedule of [{}, { ...hourly(), ...onceAt('2090-01-01T00:00:00Z') }]) {
    const { errors } = await server.raw(
      'mutation($job: CronJobInput!) { createCronJob(input: { job: $job }) { cronJob { id } } }',
      { job: jobInput({ schedule }) },
    )
    expect(errors).toMatchObject([
      { message: expect.stringMatching(/job\.schedule.*one/), extensions: { code: 'INVALID_INPUT' } },
    ])
  }
  expect(await storedState(server)).toEqual(before)
})

test('values as people type them, and the largest that are allowed, are stored whole', async () => {
  const server = await startCleanServer()
  const job = await server.createJob({
    name: '  Report \n',
    enabled: false,
    dedupeKey: ' key ',
    labels: ['a ', 'a', '{b,"c"}\\', 'NULL'],
    expiresAt: ' 2090-01-01 09:00:00+02:00',
    ...cron('@DAILY', { timezone: ' europe/berlin ' }),
    target: webhook(` ${HOOK}\r\n`, { method: 'put', payload: nested(32) }),
  })
  expect(
    await server.job(job.id, 'name dedupeKey labels expiresAt target { ... on WebhookTarget { url method payload } }'),
  ).toEqual({
    name: 'Report',
    dedupeKey: 'key',
    labels: ['a', '{b,"c"}\\', 'NULL'],
    expiresAt: '2090-01-01T07:00:00.000Z',
    target: { url: HOOK, method: 'PUT', payload: nested(32) },
  })
  expect(await server.query('{ cronJobByKey(dedupeKey: " key ") { id } }')).toEqual({ cronJobByKey: { id: job.id } })

  // Text that does not compress, as an index entry has a size limit.
  const dense = (length) => String.fromCharCode(...Array.from({ length }, (_, k) => 0x4e00 + ((k * k * 7919) % 20_000)))
  const largest = {
    name: dense(255),
    dedupeKey: dense(255),
    labels: Array.from({ length: 32 }, (_, k) => dense(132).slice(k, k + 100)),
  }
  const receiver = await startReceiver()
  for (const target of [message(dense(255), dense(100_000)), webhook(`${receiver.url}/${dense(4000)}`)]) {
    const big = await server.createJob({ ...largest, target, maxRuns: 1, policy: { maxAttempts: 1 } })
    expect(big).toMatchObject(largest)
    await server.advanceTo(big.nextFireAt)
    await expect.poll(async () => (await server.job(big.id)).status).toBe('COMPLETED')
  }
})
