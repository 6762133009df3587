import { expect, test } from 'vitest'
import { MINUTE } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  createJobs,
  onceAt,
  replaceJob,
  requestConfirmation,
  setEnabled,
  startCleanServer,
  versionOf,
} from '../../support/jobs.ts'

test('many jobs change at once, and those that cannot are named', async () => {
  const server = await startCleanServer()
  const jobs = await createJobs(server, [
    { name: 'plain' },
    { name: 'edited' },
    { name: 'ended' },
    { name: 'over', schedule: onceAt(server.inMs(MINUTE)) },
  ])
  const [plain, edited, ended, over] = jobs
  const ids = jobs.map(({ id }) => id)
  await replaceJob(server, edited, { labels: ['new'] })
  await cancelJob(server, ended)
  const send = (name, input) => server.mutate(name, input, 'confirmations { id } passedOver { cronJob { name } }')
  const passedOver = (payload) => payload.passedOver.map(({ cronJob }) => cronJob.name).sort()
  const statuses = () => Promise.all(ids.map(async (id) => (await server.job(id, 'current { status }')).current.status))

  for (const bad of [[plain.id, 'job_none'], Array(101).fill(plain.id)]) {
    expect(codesOf(await server.attempt('setCronJobsEnabled', { ids: bad, enabled: false }))).toHaveLength(1)
  }
  expect(await server.job(plain.id)).toMatchObject({ status: 'ACTIVE' })
  expect(passedOver(await send('setCronJobsEnabled', { ids, enabled: false }))).toEqual(['ended'])
  await server.advance(2 * MINUTE)
  expect(passedOver(await send('setCronJobsEnabled', { ids, enabled: true }))).toEqual(['ended', 'over'])

  const filed = await send('cancelCronJobs', { ids, idempotencyKey: 'once' })
  expect(passedOver(filed)).toEqual(['edited', 'ended'])
  expect(await send('cancelCronJobs', { ids, idempotencyKey: 'once' })).toEqual(filed)
  expect(await statuses()).toEqual(['ACTIVE', 'ACTIVE', 'CANCELLED', 'PAUSED'])

  // A job that changes after the request is no longer the one that was asked about.
  await setEnabled(server, plain, false)
  const decision = { ids: filed.confirmations.map(({ id }) => id), approve: true }
  for (const _ of ['first', 'repeated'])
    expect(passedOver(await send('decideCancellations', decision))).toEqual(['plain'])
  expect(await statuses()).toEqual(['PAUSED', 'ACTIVE', 'CANCELLED', 'CANCELLED'])
  expect(await server.job(over.id)).toMatchObject({ version: 3 })

  const run = await requestConfirmation(server, 'runCronJobNow', versionOf(await server.job(plain.id)))
  expect(codesOf(await server.attempt('decideCancellations', { ids: [run.id], approve: true }))).toEqual([
    'INVALID_INPUT',
  ])
})
