import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { expectFires, onceAt, startCleanServer } from '../../support/jobs.ts'
import { codesOf, finished, fireNext, letPass, newAgent } from '../../support/runs.ts'

const GO_ON = { stop: false, userErrors: [] }
const HEALTH = 'failing diagnosis { stage summary hint }'

/** A run whose worker has been cut off for six minutes, of a job that is next due a minute later. */
async function cutOff(server, definition = {}) {
  const agent = await newAgent(server)
  const claim = await agent.startRun({ schedule: { interval: { everySeconds: 420 } }, ...definition })
  await server.advance(6 * MINUTE)
  expect((await finished(server, claim.fire)).result.status).toBe('TIMEOUT')
  return { agent, claim, job: claim.job }
}

test('work that timed out in silence goes on, counts for overlap, and reports late as an event', async () => {
  const server = await startCleanServer()
  const { agent, claim, job } = await cutOff(server)
  const text =
    'subscription($after: String) { fireStatusChanged(after: $after) { from to late fire { lateResult { status } } } }'
  const { events } = server.subscribe(text, { after: await server.eventCursor() })

  expect(await agent.heartbeat(claim)).toEqual(GO_ON)
  expect((await server.job(job.id, HEALTH)).diagnosis.summary).toMatch(/its agent is back/)
  expect(await server.fire(claim.fire.id, 'availableActions')).toEqual({ availableActions: ['STOP'] })
  expect(codesOf(await server.attempt('runCronJobNow', { id: job.id, expectedVersion: 1 }))).toEqual(['JOB_FIRING'])
  await fireNext(server, job)
  await expectFires(server, job, ['TIMEOUT TIMEOUT', 'SKIPPED OVERLAP'])

  await agent.report(claim, 'SUCCESS')
  expect(await until(() => events.find(({ late }) => late))).toEqual({
    from: 'FINISHED',
    to: 'FINISHED',
    late: true,
    fire: { lateResult: { status: 'SUCCESS' } },
  })
  expect(await server.fire(claim.fire.id, 'availableActions diagnosis { stage summary hint }')).toEqual({
    availableActions: [],
    diagnosis: { stage: 'HEALTHY', summary: expect.stringMatching(/late report says that it succeeded/), hint: null },
  })
  expect((await server.job(job.id, HEALTH)).failing).toBe(false)
  await fireNext(server, job)
  expect(await agent.claim()).toHaveLength(1)
})

test('a fire made while the worker was away waits for the work that it comes back with', async () => {
  const server = await startCleanServer()
  const { agent, claim, job } = await cutOff(server)
  const next = await fireNext(server, job)
  await agent.heartbeat(claim)
  expect(await agent.claim()).toEqual([])
  await agent.report(claim)
  expect(await agent.claim({ waitSeconds: 20 })).toMatchObject([{ fire: { id: next.id } }])
})

test('late work stops holding its job when it falls silent again, or its worker restarts', async () => {
  const server = await startCleanServer()
  const { agent, claim, job } = await cutOff(server, { schedule: { interval: { everySeconds: 86_400 } } })
  const mayRunNow = async () => (await server.job(job.id)).availableActions.includes('RUN_NOW')
  await agent.heartbeat(claim)
  expect(await mayRunNow()).toBe(false)
  await letPass(server, 6 * MINUTE)
  expect(await mayRunNow()).toBe(true)

  expect(await agent.heartbeat(claim)).toEqual(GO_ON)
  expect(await mayRunNow()).toBe(false)
  await agent.claim({ startFingerprint: 'second start' })
  expect(await mayRunNow()).toBe(true)
})

test.each(['a person', 'REPLACE'])('%s can still stop late work', async (who) => {
  const server = await startCleanServer()
  const { agent, claim, job } = await cutOff(server, { policy: { overlap: who === 'REPLACE' ? who : 'SKIP' } })
  await agent.heartbeat(claim)
  if (who === 'REPLACE') await fireNext(server, job)
  else await server.confirm('stopFire', { id: claim.fire.id })
  expect(await agent.heartbeat(claim)).toMatchObject({ stop: true, userErrors: [{ code: 'CLAIM_LOST' }] })
  expect((await server.fire(claim.fire.id)).result.status).toBe('TIMEOUT')
})

test('after a late success a once job advises nothing, and a retry that was asked for is obsolete', async () => {
  const server = await startCleanServer()
  const { agent, claim, job } = await cutOff(server, { schedule: onceAt(server.inMs(MINUTE)) })
  const { confirmation } = await server.mutate('retryFire', { id: claim.fire.id }, 'confirmation { id }')
  await agent.report(claim, 'SUCCESS')
  expect(await server.job(job.id, HEALTH)).toMatchObject({ failing: false, diagnosis: { hint: null } })
  expect(await server.query(`{ confirmation(id: "${confirmation.id}") { status obstacle } }`)).toEqual({
    confirmation: { status: 'OBSOLETE', obstacle: expect.stringMatching(/reported late/) },
  })
})
