import { expect, test } from 'vitest'
import { JOB } from '../../support/api.ts'
import {
  codesOf,
  createJobs,
  expectFires,
  expectJob,
  onceAt,
  replaceJob,
  setEnabled,
  startCleanServer,
} from '../../support/jobs.ts'
import { auditOf, cron } from './support.ts'

const at = (dayAndTime) => `2040-01-${dayAndTime}:00.000Z`
const daily = { schedule: cron('0 9 * * *') }

test('a job that is paused until a time resumes by itself, unless someone has said otherwise since', async () => {
  const server = await startCleanServer()
  await server.advanceTo(at('01T10:00'))
  const [first, held, filed, once] = await createJobs(server, [
    daily,
    daily,
    daily,
    { schedule: onceAt(at('03T09:00')) },
  ])
  const pause = ({ id }, until, enabled = false) =>
    server.attempt(
      'setCronJobEnabled',
      { id, enabled, until },
      `cronJob { ${JOB} pausedUntil nextOccurrences(count: 1) diagnosis { summary } }`,
    )
  expect((await pause(first, at('01T09:00'))).userErrors).toMatchObject([
    { code: 'INVALID_INPUT', field: ['input', 'until'] },
  ])
  expect(codesOf(await pause(first, at('04T09:00'), true))).toEqual(['INVALID_INPUT'])
  expect(codesOf(await pause(once, at('04T09:00')))).toEqual(['NO_FUTURE_OCCURRENCE'])

  const { cronJob: paused } = await pause(first, at('04T09:00'))
  expect(paused).toMatchObject({
    status: 'PAUSED',
    nextFireAt: null,
    pausedUntil: at('04T09:00'),
    nextOccurrences: [at('04T09:00')],
  })
  expect(paused.diagnosis.summary).toContain(`paused until ${at('04T09:00')}`)
  expect((await pause(first, at('04T09:00'))).cronJob.version).toBe(paused.version)
  const job = await replaceJob(server, paused, { name: 'renamed' })
  for (const other of [held, filed]) await pause(other, at('04T09:00'))
  await setEnabled(server, held, false)
  await server.mutate('setCronJobEnabled', { id: filed.id, enabled: false, file: { label: 'file:jobs' } })

  await server.downFor(Date.parse(at('04T12:00')) - +server.now())
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([
    { scheduledFor: at('04T09:00'), missedOccurrences: 0 },
  ])
  await expectJob(server, job, { status: 'ACTIVE', nextFireAt: at('05T09:00') })
  expect((await auditOf(server, job))[0]).toMatchObject({ action: 'RESUME', principal: null })
  for (const other of [held, filed]) await expectJob(server, other, { status: 'PAUSED', runCount: 0 })
})

test('a skip leaves out one occurrence however often it is sent, and can be taken back', async () => {
  const server = await startCleanServer()
  await server.advanceTo(at('01T10:00'))
  const [job, once] = await createJobs(server, [daily, { schedule: onceAt(at('03T09:00')) }])
  const skip = (input, api = server) =>
    api.attempt(
      'skipNextOccurrence',
      { id: job.id, ...input },
      'skipped cronJob { version status nextFireAt skippedOccurrences }',
    )
  const twice = await Promise.all([1, 2].map(() => skip({ occurrence: job.nextFireAt })))
  for (const payload of twice) {
    expect(payload).toMatchObject({
      skipped: at('02T09:00'),
      cronJob: { version: 1, status: 'ACTIVE', nextFireAt: at('03T09:00') },
    })
  }
  expect(codesOf(await skip({ occurrence: at('05T09:00') }))).toEqual(['DRIFT'])
  expect(codesOf(await skip({ id: once.id }))).toEqual(['NO_FUTURE_OCCURRENCE'])
  expect(codesOf(await skip({}, await server.principal('AGENT')))).toEqual(['NOT_FOUND'])
  expect((await skip({})).cronJob.skippedOccurrences).toEqual([at('02T09:00'), at('03T09:00')])

  await server.advanceTo(at('02T10:00'))
  const restored = await server.mutate(
    'restoreSkippedOccurrences',
    { id: job.id },
    'cronJob { nextFireAt diagnosis { summary } }',
  )
  expect(restored.cronJob.nextFireAt).toBe(at('03T09:00'))
  expect(restored.cronJob.diagnosis.summary).toContain(`${at('02T09:00')} was left out: Skipped on request.`)
  await skip({})
  await setEnabled(server, job, false)
  expect((await setEnabled(server, job, true)).nextFireAt).toBe(at('04T09:00'))
  await server.advanceTo(at('04T09:00'))
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([
    { scheduledFor: at('04T09:00'), missedOccurrences: 0 },
  ])
})
