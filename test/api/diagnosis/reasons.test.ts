import { expect, test } from 'vitest'
import { z } from '../../../src/index.ts'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, finishNext, fireNext, newAgent, notificationsOf, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const everyMinute = { interval: { everySeconds: 60 } }

/** The fire that a job gets for an occurrence that passes during an hour's downtime. */
async function afterDowntime(server, definition) {
  const job = await server.createJob({ schedule: yearly(server), ...definition })
  await server.downFor(HOUR)
  return until(async () => (await server.fires(job.id))[0])
}

async function afterSilence(server, agent, policy, ms) {
  const { fire } = await agent.startRun({ policy })
  await server.advance(ms)
  return fire
}

/** For each reason: its result, the stage at fault, whether it is a loss, what the hint says, and how it comes about. */
const reasons = {
  QUOTA: [
    'SKIPPED',
    'FIRE',
    true,
    /maxFiresPerHour/,
    async (server) => fireNext(server, await (await newAgent(server, { maxFiresPerHour: 0 })).createJob()),
  ],
  PERMISSION: [
    'SKIPPED',
    'FIRE',
    true,
    /Duplicate the job/,
    async (server, agent) => {
      const job = await agent.createJob()
      await server.mutate('revokePrincipal', { id: agent.id })
      return fireNext(server, job)
    },
  ],
  TARGET_UNAVAILABLE: [
    'SKIPPED',
    'DELIVERY',
    true,
    /CRONFIRE_WEBHOOK_ALLOW/,
    async (server) => {
      const job = await server.createJob({ target: { webhook: { url: (await startReceiver()).url } } })
      await server.restart({ webhookAllow: [] })
      const fire = await finishNext(server, job)
      await server.restart()
      return fire
    },
  ],
  TARGET_OFFLINE: [
    'SKIPPED',
    'DELIVERY',
    true,
    /Start the agent/,
    async (server, { target }) => {
      const fire = await fireNext(server, await server.createJob({ target, schedule: yearly(server) }))
      await server.advance(2 * HOUR)
      return fire
    },
  ],
  TARGET_ERROR: [
    'FAILED',
    'DELIVERY',
    true,
    /logs.*retry/,
    async (server) => {
      const { url } = await startReceiver((_, response) => response.writeHead(404).end())
      return fireNext(server, await server.createJob({ target: { webhook: { url } } }))
    },
  ],
  TIMEOUT: ['TIMEOUT', 'RESULT', true, /agent is running/, (server, agent) => afterSilence(server, agent, {}, HOUR)],
  SCHEDULE_EXHAUSTED: [
    'SKIPPED',
    'FIRE',
    false,
    /expiresAt/,
    (server) => afterDowntime(server, { expiresAt: server.inMs(10 * MINUTE) }),
  ],
  INVALID_INPUT: [
    'SKIPPED',
    'DELIVERY',
    true,
    /Update the input/,
    async (server) => {
      const job = await server.createJob({ target: { action: { name: 'count', input: 1 } } })
      await server.restart({ actions: [{ name: 'count', input: z.string(), run() {} }] })
      return fireNext(server, job)
    },
  ],
  OVERLAP: [
    'SKIPPED',
    'FIRE',
    false,
    /overlap policy/,
    async (server, agent) => {
      const claim = await agent.startRun({ schedule: everyMinute })
      const skip = await fireNext(server, claim.job)
      await agent.heartbeat(claim)
      return skip
    },
  ],
  MISSED: [
    'SKIPPED',
    'FIRE',
    false,
    /missed policy/,
    (server) => afterDowntime(server, { policy: { missed: 'SKIP' } }),
  ],
  CANCELLED: [
    'UNKNOWN',
    'FIRE',
    false,
    /Retry/,
    async (server, agent) => (await server.confirm('stopFire', { id: (await agent.startRun()).fire.id })).fire,
  ],
  OWNER_LOST: [
    'UNKNOWN',
    'RESULT',
    true,
    /whether the work happened/,
    async (_, agent) => {
      const { fire } = await agent.startRun()
      await agent.claim({ startFingerprint: 'second start' })
      return fire
    },
  ],
  WEDGED: [
    'UNKNOWN',
    'RESULT',
    true,
    /stuck/,
    (server, agent) => afterSilence(server, agent, { silenceTimeoutSeconds: 86_400 }, 3 * HOUR),
  ],
}

test('every reason of a fire, produced for real, is explained with a next step and told as its kind', {
  timeout: 3 * MINUTE,
}, async () => {
  const server = await startServer({ actions: [{ name: 'count', input: z.number(), run() {} }] })
  const { __type } = await server.query('{ __type(name: "ResultReason") { enumValues { name } } }')
  // Only a workflow's step is skipped for its condition.
  const ofFires = __type.enumValues.map(({ name }) => name).filter((name) => name !== 'CONDITION')
  expect(Object.keys(reasons).sort()).toEqual(ofFires.sort())

  const summaries = new Set()
  for (const [reason, [status, stage, isLoss, advice, produce]] of Object.entries(reasons)) {
    const fire = await finished(server, await produce(server, await newAgent(server)))
    expect(fire.result, reason).toMatchObject({ status, reason, source: 'SYSTEM' })
    const { diagnosis, cronJob } = await server.fire(
      fire.id,
      'diagnosis { stage summary hint } cronJob { id status failing diagnosis { hint } }',
    )
    expect(diagnosis, reason).toEqual({
      stage,
      summary: expect.stringMatching(/^The fire .+\.$/),
      hint: expect.stringMatching(advice),
    })
    summaries.add(diagnosis.summary)
    expect(cronJob.failing, reason).toBe(isLoss)
    // What somebody called off is nothing wrong with the job.
    const calledOff = reason === 'CANCELLED'
    expect(cronJob.diagnosis.hint, reason).toBe(calledOff ? null : diagnosis.hint)
    const kinds = (await notificationsOf(server, cronJob)).map(({ kind }) => kind)
    expect(kinds, reason).toEqual(calledOff ? [] : [isLoss ? 'LOSS' : 'SKIP'])
    await server.attempt('setCronJobEnabled', { id: cronJob.id, enabled: false })
  }
  expect(summaries.size).toBe(ofFires.length)
})

test('a target that timed out may still have done its work, and the hint says so', async () => {
  const server = await startServer()
  const { url } = await startReceiver((_, response) => response.writeHead(504).end())
  const fire = await finishNext(server, await server.createJob({ target: { webhook: { url } } }))
  expect((await server.fire(fire.id, 'diagnosis { stage summary hint }')).diagnosis).toEqual({
    stage: 'RESULT',
    summary: expect.stringContaining('may still have been done'),
    hint: expect.stringContaining('timeout'),
  })
})
