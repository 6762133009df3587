import { expect, test } from 'vitest'
import { listenInSlack } from '../../support/alerts.ts'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finishedRun, fireNext, newAgent, notificationsOf, saveWorkflow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const PATIENT = { silenceTimeoutSeconds: 86_400, inactivityTimeoutSeconds: 0 }
const kindsOf = async (server) => (await notificationsOf(server)).map(({ kind }) => kind)

async function letPass(server, ms) {
  await server.advance(ms)
  await until(async () => (await server.sql('SELECT FROM "RunWatch" WHERE "dueAt" <= cronfire_now()')).length === 0)
}

test('a run past warnAfterSeconds, counted from its start, makes one OVERRUN and goes on', async () => {
  const server = await startServer()
  const [agent, heard] = [await newAgent(server), await listenInSlack(server)]
  const policy = { ...PATIENT, warnAfterSeconds: 600 }
  const job = await server.createJob({ target: agent.target, schedule: yearly(server), policy })
  await fireNext(server, job)
  await letPass(server, 15 * MINUTE)
  const [claim] = await agent.claim()
  await update(server, job, { policy: { warnAfterSeconds: 0 } })
  await letPass(server, 9 * MINUTE)
  expect(await kindsOf(server)).toEqual([])

  await letPass(server, 2 * MINUTE)
  expect(await heard()).toEqual([
    expect.stringMatching(/^job is running long. Its fire has run for more than 10 minutes/),
  ])
  await letPass(server, HOUR)
  expect(await agent.heartbeat(claim)).toMatchObject({ stop: false })
  const { fire } = await agent.report(claim)
  expect(await notificationsOf(server)).toMatchObject([{ kind: 'OVERRUN', fire: { id: fire.id } }])
  expect(await heard()).toEqual([expect.stringMatching(/^job has recovered/)])

  const ms = new Date(fire.finishedAt) - new Date(fire.startedAt)
  const TIMES = 'statistics { total { meanRunMs maxRunMs } }'
  const expected = { statistics: { total: { meanRunMs: ms, maxRunMs: ms } } }
  expect([await server.query(`{ ${TIMES} }`), await server.job(job.id, TIMES)]).toEqual([expected, expected])
})

test('a workflow run is timed as a whole, and a fire that ended in time is never reported', async () => {
  const server = await startServer()
  const slow = await startReceiver(() => {})
  const workflowId = await saveWorkflow(server, { wait: { webhook: { url: slow.url } } })
  const common = { schedule: yearly(server), policy: { warnAfterSeconds: 90 } }
  await server.createJob(common)
  const job = await server.createJob({ ...common, target: { workflow: { workflowId } } })
  const fire = await fireNext(server, job)
  const request = await until(() => slow.requests[0])
  await letPass(server, 2 * MINUTE)
  request.response.end()
  const run = await finishedRun(server, fire)
  expect(run.status).toBe('SUCCEEDED')
  expect(await notificationsOf(server)).toMatchObject([
    { kind: 'OVERRUN', fire: { id: fire.id }, summary: expect.stringContaining('more than 90 seconds') },
  ])
  const expected = { statistics: { total: { maxRunMs: new Date(run.finishedAt) - new Date(fire.startedAt) } } }
  const TIMES = 'statistics { total { maxRunMs } }'
  expect([await server.query(`{ ${TIMES} }`), await server.job(job.id, TIMES)]).toEqual([expected, expected])
  expect(await server.sql('SELECT FROM "RunWatch"')).toEqual([])
})

test('a stuck fire makes one OVERRUN, and people hear of that and not of its skips', async () => {
  const server = await startServer()
  const [agent, heard] = [await newAgent(server), await listenInSlack(server)]
  const { job } = await agent.startRun({ schedule: { interval: { everySeconds: 600 } }, policy: PATIENT })
  for (let skips = 0; skips < 5; skips++) await fireNext(server, job)
  expect(await kindsOf(server)).toEqual(['SKIP', 'SKIP', 'OVERRUN', 'SKIP', 'SKIP', 'SKIP'])
  expect(await heard()).toEqual([expect.stringMatching(/^job is running long. Its fire looks stuck/)])
})
