import { expect, test } from 'vitest'
import { MINUTE, SECOND, until } from '../../support/api.ts'
import {
  codesOf,
  expectFires,
  requestConfirmation,
  runNow,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  versionOf,
  webhook,
} from '../../support/jobs.ts'
import { fireNext, newAgent, saveWorkflow, update } from '../../support/runs.ts'

const statusOf = async (server, { id }) =>
  (await server.query(`{ confirmation(id: "${id}") { status obstacle } }`)).confirmation
const inbox = async (server, status) =>
  (await server.query(`{ confirmations(status: [${status}]) { totalCount } }`)).confirmations.totalCount

test.each(['SKIP', 'QUEUE', 'REPLACE'])(
  'under %s an open manual fire refuses another, and a scheduled occurrence waits for it',
  async (overlap) => {
    const server = await startCleanServer()
    const receiver = await startSilentReceiver()
    const job = await server.createJob({ target: webhook(receiver.url), policy: { overlap } })
    const second = await requestConfirmation(server, 'runCronJobNow', versionOf(job))
    await runNow(server, job)
    const manual = await receiver.request(0)
    expect(codesOf(await server.attempt('runCronJobNow', versionOf(job)))).toEqual(['JOB_FIRING'])
    expect(codesOf(await server.attempt('approveConfirmation', { id: second.id }))).toEqual(['JOB_FIRING'])
    expect(await statusOf(server, second)).toEqual({ status: 'PENDING', obstacle: null })

    await fireNext(server, job)
    await expectFires(server, job, ['RUNNING', 'PENDING'])
    manual.response.end()
    ;(await receiver.request(1)).response.end()
    await expectFires(server, job, ['SUCCESS', 'SUCCESS'])
  },
)

test('a manual fire’s workflow run counts as open too', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const workflowId = await saveWorkflow(server, { only: webhook(receiver.url) })
  const job = await server.createJob({ target: { workflow: { workflowId } } })
  await runNow(server, job)
  expect(codesOf(await server.attempt('runCronJobNow', versionOf(job)))).toEqual(['JOB_FIRING'])
  await fireNext(server, job)
  await expectFires(server, job, ['HANDED_OFF', 'PENDING'])
  ;(await receiver.request(0)).response.end()
  await expectFires(server, job, ['HANDED_OFF', 'HANDED_OFF'])
})

test('a retry waits for the scheduled fire that is running', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url) })
  const lost = await fireNext(server, job)
  ;(await receiver.request(0)).response.writeHead(400).end()
  await expectFires(server, job, ['FAILED TARGET_ERROR'])
  await fireNext(server, job)
  const running = await receiver.request(1)
  await server.confirm('retryFire', { id: lost.id })
  await expectFires(server, job, ['FAILED TARGET_ERROR', 'PENDING', 'RUNNING'])
  running.response.end()
  expect((await receiver.request(2)).headers['webhook-id']).toBe(lost.id)
})

test('a pause leaves a retrying fire all its tries, as the next occurrence will never come', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const schedule = { interval: { everySeconds: 60 } }
  const job = await server.createJob({ target: webhook(receiver.url), schedule, policy: { maxAttempts: 5 } })
  await fireNext(server, job)
  await receiver.request(0)
  await setEnabled(server, job, false)
  for (let tries = 0; tries < 5; tries++) {
    const request = await until(async () => receiver.requests[tries] ?? (await server.advance(MINUTE)))
    request.response.writeHead(503).end()
  }
  const [fire] = await expectFires(server, job, ['FAILED TARGET_ERROR'])
  expect(fire.delivery.attempts).toBe(5)
})

test('a revoked agent’s webhook is not tried again', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server, { allowedTargets: ['WEBHOOK'] })
  const job = await agent.createJob({ target: webhook(`${(await startStatusReceiver()).url}/503`) })
  const { id } = await fireNext(server, job)
  await until(async () => (await server.fire(id)).delivery.lastError)
  await server.mutate('revokePrincipal', { id: agent.id })
  await server.advance(10 * SECOND)
  await expectFires(server, job, ['FAILED PERMISSION'])
})

test('a request that can no longer be approved says why, and leaves the inbox with an event', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const claim = await agent.startRun()
  const [paused, edited] = [await server.createJob(), await server.createJob()]
  const requests = [
    await requestConfirmation(server, 'cancelCronJob', versionOf(paused)),
    await requestConfirmation(server, 'runCronJobNow', versionOf(edited)),
    await requestConfirmation(server, 'stopFire', { id: claim.fire.id }),
  ]
  const text = 'subscription($after: String) { confirmationChanged(after: $after) { confirmation { id status } } }'
  const { events } = server.subscribe(text, { after: await server.eventCursor() })
  expect(await inbox(server, 'PENDING')).toBe(3)

  await setEnabled(server, paused, false)
  await update(server, edited, { name: 'edited' })
  await agent.report(claim)
  expect([await inbox(server, 'PENDING'), await inbox(server, 'OBSOLETE')]).toEqual([0, 3])
  expect(await Promise.all(requests.map((request) => statusOf(server, request)))).toEqual(
    [/paused/, /edited/, /already ended/].map((why) => ({ status: 'OBSOLETE', obstacle: expect.stringMatching(why) })),
  )
  await until(() => events.length === 3)
  expect(events).toEqual(requests.map(({ id }) => ({ confirmation: { id, status: 'OBSOLETE' } })))
  expect(codesOf(await server.attempt('approveConfirmation', { id: requests[0].id }))).toEqual(['DRIFT'])
})
