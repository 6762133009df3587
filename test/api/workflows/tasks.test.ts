// The API saves only lists of webhooks, messages and actions. The engine's tasks can do more, which is tried here on
// workflows that are stored directly.
import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { message, startCleanServer, startSilentReceiver, webhook } from '../../support/jobs.ts'
import { finishedRun, newAgent, runNow, runOf, saveWorkflow } from '../../support/runs.ts'

/** Saves the steps, then has `alter` change their stored form, and starts a run. */
async function startRun(server, steps, alter) {
  const workflowId = await saveWorkflow(server, steps)
  const [stored] = await server.sql('SELECT steps FROM "Workflow"')
  alter(Object.fromEntries(stored.steps.map((step) => [step.name, step])))
  await server.sql('UPDATE "Workflow" SET steps = $1', [JSON.stringify(stored.steps)])
  return runNow(server, await server.createJob({ target: { workflow: { workflowId } } }))
}

async function startDiamond(server) {
  const { url, requests } = await startSilentReceiver()
  const steps = { first: message(), left: webhook(url), right: webhook(url), last: webhook(url) }
  const fire = await startRun(server, steps, ({ right, last }) => {
    right.after = ['first']
    last.after = ['left', 'right']
  })
  const request = (step) => until(() => requests.find(({ body }) => body.data.step === step))
  return { fire, request, left: await request('left'), right: await request('right') }
}

const outcomesOf = ({ status, steps }) => [status, ...steps.map(({ result }) => result?.reason ?? result?.status)]

test('several steps are open at once, and one that comes after them gets all their outputs', async () => {
  const server = await startCleanServer()
  const { fire, request, left, right } = await startDiamond(server)
  left.response.end('1')
  right.response.end('2')
  const last = await request('last')
  expect(last.body.data.steps).toMatchObject({ left: { output: 1 }, right: { output: 2 } })
  last.response.end()
  expect((await finishedRun(server, fire)).status).toBe('SUCCEEDED')
})

test('a run with a failed step ends once its other open steps have, and starts no more', async () => {
  const server = await startCleanServer()
  const { fire, left, right } = await startDiamond(server)
  left.response.writeHead(400).end()
  await until(async () => (await runOf(server, fire)).steps[1].result)
  expect((await runOf(server, fire)).status).toBe('RUNNING')
  right.response.end()
  expect(outcomesOf(await finishedRun(server, fire))).toEqual([
    'FAILED',
    'SUCCESS',
    'TARGET_ERROR',
    'SUCCESS',
    undefined,
  ])
})

test('a stop ends every open step', async () => {
  const server = await startCleanServer()
  const { fire } = await startDiamond(server)
  await server.confirm('stopFire', { id: fire.id })
  expect(outcomesOf(await runOf(server, fire))).toEqual(['CANCELLED', 'SUCCESS', 'CANCELLED', 'CANCELLED', undefined])
  expect(await server.sql('SELECT FROM "Task"')).toEqual([])
})

test('a step can be an agent’s: it is claimed, reported on, and judged by its silence', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const fire = await startRun(server, { ask: message(), check: message() }, (steps) => {
    for (const step of Object.values(steps)) step.target = { kind: 'AGENT', agentId: agent.id, message: step.name }
  })
  const [ask] = await agent.claim()
  expect(ask.message).toBe('ask')
  expect(await agent.heartbeat(ask, true)).toEqual({ stop: false, userErrors: [] })
  for (let repeat = 0; repeat < 2; repeat++)
    expect((await agent.report(ask, 'SUCCESS', { output: 7 })).userErrors).toEqual([])

  expect(await agent.claim()).toMatchObject([{ message: 'check' }])
  await server.advance(6 * MINUTE)
  const run = await finishedRun(server, fire)
  expect(outcomesOf(run)).toEqual(['FAILED', 'SUCCESS', 'TIMEOUT'])
  expect(run.steps[0].result.output).toBe(7)
})
