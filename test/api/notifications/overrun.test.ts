import { expect, test } from 'vitest'
import { listenInSlack } from '../../support/alerts.ts'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finishedRun, fireNext, newAgent, notificationsOf, saveWorkflow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { signIn, untilErased } from '../../support/tenants.ts'
import { call, newMonitor } from '../calls/support.ts'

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

test('a callback and a monitor overrun too, but a lone ping has no run time', { tags: 'long' }, async () => {
  const server = await startServer()
  const heard = await listenInSlack(server)
  const policy = { ...PATIENT, warnAfterSeconds: 120 }
  const monitor = await newMonitor(server, { name: 'monitor', graceSeconds: 1800, policy })
  await monitor.at(0)
  await monitor.ping()
  expect(await server.job(monitor.id, 'statistics { total { fires meanRunMs } }')).toEqual({
    statistics: { total: { fires: 1, meanRunMs: null } },
  })
  await monitor.at(3600)
  await monitor.ping('/start')
  const receiver = await startReceiver((_, response) => response.writeHead(202).end())
  const target = { webhook: { url: receiver.url, callback: true } }
  const fire = await fireNext(server, await server.createJob({ schedule: yearly(server, 30_000), target, policy }))
  await until(async () => (await server.fire(fire.id)).delivery.status === 'DELIVERED')
  await letPass(server, 3 * MINUTE)
  expect(await heard()).toEqual([expect.stringMatching(/^2 jobs are running long/)])
  await Promise.all([monitor.ping(), call(receiver.requests[0].body.data.callbackUrl)])
  expect(await heard()).toEqual([expect.stringMatching(/^2 jobs have recovered/)])

  await monitor.at(2 * 3600 + 1900)
  expect(await heard()).toEqual([expect.stringMatching(/^monitor is failing on and off. Its fire was not heard from/)])
})

test('erasing a tenant takes its watches, incidents, notices and mutes', { tags: 'long' }, async () => {
  const server = await startServer({ tenantWebhookAllow: ['127.0.0.1'] })
  await server.mutate('saveTenant', { key: 'alice', allowedTargets: ['WEBHOOK'] })
  const alice = await signIn(server, 'alice')
  const [own, service] = [await startReceiver(), await listenInSlack(server)]
  await server.inTenant('alice').mutate('saveChannel', { name: 'slack', url: own.url, format: 'SLACK' })
  await server.mutate('mute', { label: 'db', until: server.inMs(HOUR) })
  const { url } = await startReceiver((_, response) => response.writeHead(400).end())
  const definition = { schedule: yearly(server), labels: ['db'], policy: { warnAfterSeconds: 86_400 } }
  const job = await alice.createJob({ ...definition, target: { webhook: { url } } })
  await fireNext(server, job)
  await until(async () => (await alice.job(job.id, 'incident { id }')).incident)
  expect([await service(), own.requests.length]).toEqual([[], 1])
  await alice.mutate('mute', { cronJobId: job.id, until: server.inMs(HOUR) })

  const tables = ['RunWatch', 'Incident', 'Notice', 'Mute']
  const counts = () => Promise.all(tables.map(async (table) => (await server.sql(`SELECT FROM "${table}"`)).length))
  expect(await counts()).toEqual([1, 1, 1, 2])
  await server.mutate('deleteTenant', { key: 'alice' })
  await untilErased(server)
  expect(await counts()).toEqual([0, 0, 0, 1])
})
