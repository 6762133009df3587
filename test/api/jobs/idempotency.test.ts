import { expect, test } from 'vitest'
import { DAY, HOUR, MINUTE } from '../../support/api.ts'
import {
  codesOf,
  expectFires,
  expectJob,
  jobInput,
  onceAt,
  startCleanServer,
  storedState,
  versionOf,
} from '../../support/jobs.ts'

test('a key gives its caller the same job for 24 hours, also at once and after the job has ended', async () => {
  const server = await startCleanServer()
  const editor = await server.principal('EDITOR')
  const input = { idempotencyKey: 'key', job: jobInput({ schedule: onceAt(server.inMs(HOUR)) }) }
  const create = async (api, given = input) =>
    (await api.mutate('createCronJob', given, 'cronJob { id status }')).cronJob
  const [job, ...repeats] = await Promise.all([1, 2, 3, 4].map(() => create(server)))
  expect(repeats).toEqual([job, job, job])
  expect((await create(editor)).id).not.toBe(job.id)

  await server.advance(DAY - 5 * MINUTE)
  await expectJob(server, job, { status: 'COMPLETED' })
  await server.restart()
  expect(await create(server)).toEqual({ id: job.id, status: 'COMPLETED' })
  const other = { idempotencyKey: 'key', job: jobInput() }
  expect(codesOf(await server.attempt('createCronJob', other))).toEqual(['IDEMPOTENCY_CONFLICT'])
  expect(codesOf(await server.attempt('duplicateCronJob', { idempotencyKey: 'key', id: job.id }))).toEqual([
    'IDEMPOTENCY_CONFLICT',
  ])

  await server.advance(10 * MINUTE)
  const fresh = await create(server, other)
  expect(fresh.id).not.toBe(job.id)
  expect(await create(server, other)).toEqual(fresh)
})

test('a repeated bulk create, update or duplicate writes nothing more, and a refusal does not use up its key', async () => {
  const server = await startCleanServer()
  const job = await server.createJob()
  const update = { ...versionOf(job), patch: { name: 'renamed' } }
  const drifted = await server.attempt('updateCronJob', {
    ...update,
    expectedVersion: 9,
    idempotencyKey: 'updateCronJob',
  })
  expect(codesOf(drifted)).toEqual(['DRIFT'])
  const calls = [
    ['createCronJobs', { jobs: [jobInput({ name: 'a' }), jobInput({ name: 'b' })] }, 'cronJobs { id name }', {}],
    ['duplicateCronJob', { id: job.id }, 'cronJob { id }', {}],
    ['updateCronJob', update, 'cronJobId replacesCronJobId changedFields', { expectedVersion: 2 }],
  ]
  for (const [name, input, selection, reread] of calls) {
    const first = await server.mutate(name, { ...input, idempotencyKey: name }, selection)
    const before = await storedState(server)
    expect(await server.mutate(name, { ...input, ...reread, idempotencyKey: name }, selection)).toEqual(first)
    expect(await storedState(server)).toEqual(before)
  }
})

test('a key gives the same confirmation as it now stands, with its fire once approved', async () => {
  const server = await startCleanServer()
  const job = await server.createJob()
  const ask = (name, more = {}) =>
    server.mutate(name, { ...versionOf(job), idempotencyKey: name, ...more }, 'confirmation { id status } fire { id }')
  const [run, repeat] = await Promise.all([ask('runCronJobNow'), ask('runCronJobNow')])
  expect(repeat).toEqual(run)
  expect(run).toMatchObject({ confirmation: { status: 'PENDING' }, fire: null })
  const { fire } = await server.approve(run.confirmation.id)
  const cancel = await ask('cancelCronJob')
  await server.approve(cancel.confirmation.id)

  expect(await ask('runCronJobNow', { expectedVersion: 2 })).toMatchObject({
    confirmation: { id: run.confirmation.id, status: 'APPROVED' },
    fire: { id: fire.id },
  })
  expect((await ask('cancelCronJob')).confirmation).toEqual({ id: cancel.confirmation.id, status: 'APPROVED' })
  const otherReason = { ...versionOf(job), idempotencyKey: 'cancelCronJob', reason: 'another' }
  expect(codesOf(await server.attempt('cancelCronJob', otherReason))).toEqual(['IDEMPOTENCY_CONFLICT'])
  await expectFires(server, job, ['SUCCESS'])
})
