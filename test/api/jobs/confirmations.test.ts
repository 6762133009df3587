import { expect, test } from 'vitest'
import { DAY, HOUR, MINUTE } from '../../support/api.ts'
import {
  codesOf,
  expectFires,
  expectJob,
  letSchedulerLook,
  onceAt,
  plus,
  replaceJob,
  requestConfirmation,
  runNow,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  versionOf,
  webhook,
} from '../../support/jobs.ts'

const decide = async (api, name, { id }) => codesOf(await api.attempt(name, { id }))

test('a cancel changes nothing until a person approves it, and approving again gives the same outcome', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const [editor, viewer, agent] = await Promise.all(['EDITOR', 'VIEWER', 'AGENT'].map((role) => server.principal(role)))
  const job = await server.createJob({
    name: 'Nightly report',
    target: webhook(receiver.url),
    policy: { overlap: 'QUEUE' },
  })
  await server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level: 'MANAGE' })
  const granted = await server.job(job.id)
  const confirmation = await requestConfirmation(agent, 'cancelCronJob', { ...versionOf(granted), reason: 'Obsolete' })
  expect(confirmation).toMatchObject({
    action: 'CANCEL',
    status: 'PENDING',
    summary: expect.stringContaining('Nightly report'),
    expiresAt: plus(confirmation.createdAt, DAY),
  })
  expect(await server.job(job.id)).toEqual(granted)
  const waiting = async () =>
    (await editor.query('{ confirmations(status: [PENDING]) { nodes { id } } }')).confirmations.nodes
  expect(await waiting()).toEqual([{ id: confirmation.id }])
  for (const api of [agent, viewer])
    expect(await decide(api, 'approveConfirmation', confirmation)).toEqual(['FORBIDDEN'])

  await server.advanceTo(job.nextFireAt)
  const { response } = await receiver.request(0)
  await server.advance(HOUR)
  await expectFires(server, job, ['RUNNING', 'PENDING'])
  const outcome = await editor.approve(confirmation.id)
  expect(outcome.cronJob).toMatchObject({
    status: 'CANCELLED',
    cancellationReason: 'Obsolete',
    version: granted.version + 1,
  })
  expect(await server.approve(confirmation.id)).toEqual(outcome)
  expect(await decide(server, 'rejectConfirmation', confirmation)).toEqual(['CONFIRMATION_CLOSED'])
  expect(await waiting()).toEqual([])

  response.end()
  await server.advance(HOUR)
  await letSchedulerLook(server)
  await expectFires(server, job, ['SUCCESS', 'SKIPPED CANCELLED'])
  await expectJob(server, job, { status: 'CANCELLED', version: granted.version + 1 })
})

test('a rejected confirmation is closed, and so is one that is 24 hours old', async () => {
  const server = await startCleanServer()
  const job = await server.createJob({ enabled: false })
  const ask = () => requestConfirmation(server, 'runCronJobNow', versionOf(job))
  const [rejected, inTime, late] = [await ask(), await ask(), await ask()]
  expect(await decide(server, 'rejectConfirmation', rejected)).toEqual([])
  expect(await decide(server, 'approveConfirmation', rejected)).toEqual(['CONFIRMATION_CLOSED'])
  await expectFires(server, job, [])

  await server.advance(DAY - 5 * MINUTE)
  const { fire } = await server.approve(inTime.id)
  await server.advanceTo(plus(late.expiresAt, 1))
  expect(await decide(server, 'approveConfirmation', late)).toEqual(['CONFIRMATION_CLOSED'])
  expect((await server.approve(inTime.id)).fire.id).toBe(fire.id)
  await expectFires(server, job, ['SUCCESS'])
  expect(
    await server.query(
      '{ all: confirmations { nodes { status } } open: confirmations(status: [PENDING]) { totalCount } }',
    ),
  ).toEqual({
    all: { nodes: [{ status: 'EXPIRED' }, { status: 'APPROVED' }, { status: 'REJECTED' }] },
    open: { totalCount: 0 },
  })
})

test('an approval checks drift and state again', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const [paused, replaced] = [await server.createJob(), await server.createJob()]
  const stale = [
    await requestConfirmation(server, 'cancelCronJob', versionOf(paused)),
    await requestConfirmation(server, 'runCronJobNow', versionOf(replaced)),
  ]
  await setEnabled(server, paused, false)
  await replaceJob(server, replaced, { name: 'another' })
  for (const confirmation of stale) expect(await decide(server, 'approveConfirmation', confirmation)).toEqual(['DRIFT'])
  await expectJob(server, paused, { status: 'PAUSED' })
  await expectFires(server, replaced, [])

  const job = await server.createJob({ target: webhook(receiver.url) })
  const confirmation = await requestConfirmation(server, 'runCronJobNow', versionOf(job))
  await server.advanceTo(job.nextFireAt)
  const { response } = await receiver.request(0)
  expect(await decide(server, 'approveConfirmation', confirmation)).toEqual(['JOB_FIRING'])
  response.end()
  await expectJob(server, job, { status: 'ACTIVE' })
  expect((await server.approve(confirmation.id)).fire).toMatchObject({ manual: true })
})

test('a manual fire changes nothing about its job', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url), policy: { overlap: 'ALLOW' } })
  await runNow(server, job)
  const failing = await receiver.request(0)
  await runNow(server, job)
  const succeeding = await receiver.request(1)
  expect(failing.body.data.manual).toBe(true)
  expect(await server.job(job.id)).toEqual(job)
  failing.response.writeHead(400).end()
  await expectFires(server, job, ['FAILED TARGET_ERROR', 'RUNNING'])
  expect(await server.job(job.id)).toEqual(job)

  await server.advanceTo(job.nextFireAt)
  ;(await receiver.request(2)).response.writeHead(400).end()
  await expectJob(server, job, { consecutiveFailures: 1 })
  const paused = await setEnabled(server, job, false)
  succeeding.response.end()
  await expectFires(server, job, ['FAILED TARGET_ERROR', 'SUCCESS', 'FAILED TARGET_ERROR'])
  expect(await server.job(job.id)).toEqual(paused)

  for (const more of [{ schedule: onceAt(server.inMs(DAY)) }, { maxRuns: 1 }, { enabled: false }]) {
    const job = await server.createJob(more)
    await runNow(server, job)
    await expectFires(server, job, ['SUCCESS'])
    expect(await server.job(job.id)).toEqual(job)
  }
})
