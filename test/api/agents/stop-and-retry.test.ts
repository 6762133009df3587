import { expect, test } from 'vitest'
import { MINUTE } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { codesOf, finished, finishNext, fireNext, newAgent, notificationsOf, update } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const everyMinute = { interval: { everySeconds: 60 } }
const request = async (api, name, { id }) => (await api.mutate(name, { id }, 'confirmation { id }')).confirmation
const actionsOf = async (api, { id }) => (await api.fire(id, 'availableActions')).availableActions

test('an approved stop reaches the agent in its next heartbeat, and is no loss', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const claim = await agent.startRun()
  expect(await actionsOf(server, claim.fire)).toEqual(['STOP'])
  const [stop, second] = [await request(server, 'stopFire', claim.fire), await request(server, 'stopFire', claim.fire)]
  expect((await agent.heartbeat(claim)).stop).toBe(false)

  const { fire } = await server.approve(stop.id)
  expect(fire.result).toMatchObject({ status: 'UNKNOWN', source: 'SYSTEM', reason: 'CANCELLED' })
  expect((await agent.heartbeat(claim)).stop).toBe(true)
  expect(codesOf(await server.attempt('approveConfirmation', second))).toEqual(['INVALID_INPUT'])
  expect((await agent.report(claim, 'PARTIAL')).fire.lateResult.status).toBe('PARTIAL')
  expect(await server.job(claim.job.id)).toMatchObject({ status: 'ACTIVE', consecutiveFailures: 0, firstLossAt: null })

  const waiting = await fireNext(server, claim.job)
  const stopped = await server.confirm('stopFire', { id: waiting.id })
  expect(stopped.fire.result).toMatchObject({ status: 'SKIPPED', reason: 'CANCELLED' })
  expect(await agent.claim()).toEqual([])
  expect(await notificationsOf(server)).toEqual([])
})

test('overlap REPLACE stops the running agent, and QUEUE holds a fire back from it', async () => {
  const server = await startServer()
  const [replacing, queueing] = [await newAgent(server), await newAgent(server)]
  const old = await replacing.startRun({ schedule: everyMinute, policy: { overlap: 'REPLACE' } })
  const newer = await fireNext(server, old.job)
  expect((await replacing.heartbeat(old)).stop).toBe(true)
  expect((await server.fire(old.fire.id)).result).toMatchObject({ status: 'UNKNOWN', reason: 'CANCELLED' })
  expect(await replacing.claim({ limit: 9 })).toMatchObject([{ fire: { id: newer.id } }])

  const first = await queueing.startRun({ schedule: everyMinute, policy: { overlap: 'QUEUE' } })
  const held = await fireNext(server, first.job)
  expect(await queueing.claim()).toEqual([])
  await queueing.report(first, 'SUCCESS', { output: 'first' })
  expect(await queueing.claim({ waitSeconds: 30 })).toMatchObject([
    { fire: { id: held.id }, previousResult: { output: 'first' } },
  ])
})

test('a retry makes up for a failed once job, under the same scheduledFor and webhook-id', async () => {
  const server = await startServer()
  const statuses = [400, 400, 200]
  const receiver = await startReceiver((_, response) => response.writeHead(statuses.shift()).end())
  const job = await server.createJob({
    schedule: { once: { runAt: server.inMs(MINUTE) } },
    target: { webhook: { url: receiver.url } },
  })
  const lost = await finishNext(server, job)
  const failed = await server.job(job.id)
  expect(failed.status).toBe('FAILED')
  expect(await actionsOf(server, lost)).toEqual(['RETRY'])

  const confirmation = await request(server, 'retryFire', lost)
  expect(await server.fires(job.id)).toHaveLength(1)
  const second = await finished(server, (await server.approve(confirmation.id)).fire)
  expect((await server.approve(confirmation.id)).fire.id).toBe(second.id)
  const third = await finished(server, (await server.confirm('retryFire', { id: second.id })).fire)

  expect(await server.fires(job.id, 'id manual scheduledFor retryOf { id } result { status }')).toEqual(
    [
      { id: lost.id, manual: false, retryOf: null, result: { status: 'FAILED' } },
      { id: second.id, manual: true, retryOf: { id: lost.id }, result: { status: 'FAILED' } },
      { id: third.id, manual: true, retryOf: { id: second.id }, result: { status: 'SUCCESS' } },
    ].map((fire) => ({ ...fire, scheduledFor: lost.scheduledFor })),
  )
  expect(receiver.requests.map(({ headers, body }) => [headers['webhook-id'], body.data.scheduledFor])).toEqual(
    Array(3).fill([lost.id, lost.scheduledFor]),
  )
  expect(await server.job(job.id)).toEqual(failed)
  expect(codesOf(await server.attempt('retryFire', { id: third.id }))).toEqual(['INVALID_INPUT'])
})

test('a retry goes to the current target, which must be the one that its approver was shown', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const claim = await agent.startRun()
  const { id } = claim.fire
  expect(codesOf(await server.attempt('retryFire', { id }))).toEqual(['INVALID_INPUT'])
  await agent.release(claim)

  const again = (await server.confirm('retryFire', { id })).fire
  const claims = await agent.claim()
  expect(claims).toMatchObject([{ fire: { id: again.id, scheduledFor: claim.fire.scheduledFor } }])
  await agent.release(claims[0])

  const stale = await request(server, 'retryFire', again)
  const next = await update(server, claim.job, { target: { message: { conversationId: 'room', text: 'instead' } } })
  expect(codesOf(await server.attempt('approveConfirmation', stale))).toEqual(['DRIFT'])
  const { fire } = await server.confirm('retryFire', { id: again.id })
  expect(await server.fire(fire.id, 'message { text }')).toEqual({ message: { text: 'instead' } })

  await server.confirm('cancelCronJob', { id: next.id, expectedVersion: next.version })
  expect(codesOf(await server.attempt('retryFire', { id }))).toEqual(['JOB_TERMINAL'])
})
