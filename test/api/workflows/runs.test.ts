import { expect, test, vi } from 'vitest'
import { DAY, eventually, HOUR, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import {
  codesOf,
  finishedRun,
  fireNext,
  letPass,
  notificationsOf,
  runNow,
  runOf,
  saveWorkflow,
  yearly,
} from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const say = (text) => ({ message: { conversationId: 'room', text } })
const post = (receiver, path = '') => ({ webhook: { url: receiver.url + path } })
const statusesOf = ({ steps }) => steps.map(({ result }) => result?.status ?? null)
const said = async (server) =>
  (await server.query('{ messages(conversationId: "room") { nodes { text } } }')).messages.nodes.map(({ text }) => text)
const jobFor = async (server, steps, more = {}, input = undefined) =>
  server.createJob({ target: { workflow: { workflowId: await saveWorkflow(server, steps), input } }, ...more })

test('a fire is handed off, not succeeded, and its steps run in order with the earlier outputs', async () => {
  const double = vi.fn((_, { steps }) => steps.fetch.output.rows * 2)
  const server = await startServer({ actions: [{ name: 'double', run: double }] })
  const receiver = await startReceiver(() => {})
  const steps = {
    fetch: post(receiver, '/fetch'),
    double: { action: { name: 'double' } },
    tell: say('doubled'),
    store: { webhook: { url: `${receiver.url}/store`, payload: { table: 't' } } },
  }
  const job = await jobFor(server, steps, { schedule: yearly(server) }, { day: 1 })
  const changes = server.subscribe(
    'subscription($after: String) { workflowRunChanged(after: $after) { workflowRun { id status } } }',
    { after: await server.eventCursor() },
  )
  const fire = await fireNext(server, job)
  expect(fire).toMatchObject({ status: 'HANDED_OFF', delivery: { status: 'DELIVERED' }, result: null })

  const first = await until(() => receiver.requests[0])
  await letPass(server, 2 * DAY)
  const open = await runOf(server, fire)
  expect(open).toMatchObject({ id: fire.workflowRunId, status: 'RUNNING', input: { day: 1 }, fire: { id: fire.id } })
  expect(statusesOf(open)).toEqual([null, null, null, null])
  await until(() => changes.events.some(({ workflowRun }) => workflowRun.status === 'RUNNING'))
  first.response.end('{"rows":21}')

  const last = await until(() => receiver.requests[1])
  expect(last.body.data).toMatchObject({
    fireId: fire.id,
    workflowRunId: open.id,
    step: 'store',
    payload: { table: 't' },
    input: { day: 1 },
    steps: {
      fetch: { output: { rows: 21 } },
      double: { output: 42 },
      tell: { output: { messageId: expect.any(String) } },
    },
  })
  const { deliveryId, workflowInput } = double.mock.calls[0][1]
  expect(workflowInput).toEqual({ day: 1 })
  expect(new Set([first.headers['webhook-id'], deliveryId, last.headers['webhook-id']]).size).toBe(3)
  last.response.end('stored')

  const run = await finishedRun(server, fire)
  expect(run.status).toBe('SUCCEEDED')
  expect(run.steps[3].result).toMatchObject({ status: 'SUCCESS', output: 'stored' })
  expect(await server.fire(fire.id)).toEqual(fire)
  expect(await said(server)).toEqual(['doubled'])
  await eventually(() => expect(changes.events.at(-1)).toEqual({ workflowRun: { id: run.id, status: 'SUCCEEDED' } }))
})

test('the first failure ends the run and is a loss; a retry keeps each step’s webhook-id; a success recovers', async () => {
  const server = await startServer()
  const statuses = [200, 503, 422]
  const receiver = await startReceiver((_, response) => response.writeHead(statuses.shift() ?? 200).end())
  const job = await jobFor(server, { one: post(receiver), two: post(receiver), three: say('done') })
  const fire = await fireNext(server, job)
  const run = await finishedRun(server, fire)
  expect(run.status).toBe('FAILED')
  expect(statusesOf(run)).toEqual(['SUCCESS', 'FAILED', 'SKIPPED'])
  expect(run.steps.map(({ attempts }) => attempts)).toEqual([1, 2, 0])
  expect(await said(server)).toEqual([])
  expect(await server.fire(fire.id)).toMatchObject({ status: 'HANDED_OFF', result: null })
  expect((await server.job(job.id)).consecutiveFailures).toBe(1)
  expect((await server.job(job.id, 'diagnosis { stage summary }')).diagnosis).toEqual({
    stage: 'RESULT',
    summary: expect.stringMatching(/step two.*422/),
  })

  const retry = (await server.confirm('retryFire', { id: fire.id })).fire
  expect((await finishedRun(server, retry)).status).toBe('SUCCEEDED')
  const [one, two, ...later] = receiver.requests.map(({ headers }) => headers['webhook-id'])
  expect(later).toEqual([two, one, two])

  await finishedRun(server, await fireNext(server, job))
  expect(await server.job(job.id)).toMatchObject({ consecutiveFailures: 0, firstLossAt: null })
  expect((await notificationsOf(server)).map(({ kind }) => kind)).toEqual(['LOSS', 'RECOVERY'])

  const list = async (filter) =>
    (
      await server.query('query($filter: WorkflowRunFilter) { workflowRuns(filter: $filter) { nodes { status } } }', {
        filter,
      })
    ).workflowRuns.nodes.map(({ status }) => status)
  expect(await list({ cronJobId: job.id })).toEqual(['SUCCEEDED', 'SUCCEEDED', 'FAILED'])
  expect(await list({ workflowId: run.workflow.id, status: ['FAILED'] })).toEqual(['FAILED'])
  expect(await list({ workflowId: await saveWorkflow(server, { only: say('x') }, 'unused') })).toEqual([])
})

test('saving under the same name affects later runs only, and a restart goes on from the open step', async () => {
  const server = await startServer()
  const receiver = await startReceiver(() => {})
  const job = await jobFor(server, { before: say('before'), wait: post(receiver), after: say('old') })
  const fire = await fireNext(server, job)
  await until(() => receiver.requests[0])
  expect(await saveWorkflow(server, { only: say('new') })).toBe((await runOf(server, fire)).workflow.id)

  await server.restart()
  const again = await until(() => receiver.requests[1])
  expect(again.headers['webhook-id']).toBe(receiver.requests[0].headers['webhook-id'])
  again.response.end()
  expect((await finishedRun(server, fire)).status).toBe('SUCCEEDED')
  await finishedRun(server, await fireNext(server, job))
  expect(await said(server)).toEqual(['new', 'old', 'before'])
})

test('an open run counts for overlap, and cancelling it needs approval, runs no later step and is no loss', async () => {
  const server = await startServer()
  const receiver = await startReceiver(() => {})
  const job = await jobFor(server, { wait: post(receiver), after: say('too late') })
  const fire = await fireNext(server, job)
  const { response } = await until(() => receiver.requests[0])
  expect(await fireNext(server, job)).toMatchObject({ workflowRunId: null, result: { reason: 'OVERLAP' } })

  const id = fire.workflowRunId
  const { confirmation } = await server.mutate('cancelWorkflowRun', { id }, 'confirmation { id }')
  expect((await runOf(server, fire)).status).toBe('RUNNING')
  await server.approve(confirmation.id)
  await until(() => response.closed)
  const run = await runOf(server, fire)
  expect(run.status).toBe('CANCELLED')
  expect(statusesOf(run)).toEqual(['UNKNOWN', 'SKIPPED'])
  expect(codesOf(await server.attempt('cancelWorkflowRun', { id }))).toEqual(['INVALID_INPUT'])
  expect((await server.job(job.id)).consecutiveFailures).toBe(0)
  expect((await notificationsOf(server)).map(({ kind }) => kind)).toEqual(['SKIP'])
  expect((await fireNext(server, job)).status).toBe('HANDED_OFF')
  expect(await said(server)).toEqual([])
})

test('overlap REPLACE cancels the open run, and QUEUE waits for it', async () => {
  const server = await startServer()
  for (const overlap of ['REPLACE', 'QUEUE']) {
    const receiver = await startReceiver(() => {})
    const job = await jobFor(server, { wait: post(receiver) }, { policy: { overlap }, maxRuns: 2 })
    const first = await fireNext(server, job)
    const { response } = await until(() => receiver.requests[0])
    const second = await fireNext(server, job)
    expect(second.status).toBe(overlap === 'QUEUE' ? 'PENDING' : 'HANDED_OFF')
    response.end()
    expect((await finishedRun(server, first)).status).toBe(overlap === 'QUEUE' ? 'SUCCEEDED' : 'CANCELLED')
    ;(await until(() => receiver.requests[1])).response.end()
    expect((await finishedRun(server, second)).status).toBe('SUCCEEDED')
    expect((await server.job(job.id)).status).toBe('COMPLETED')
  }
})

test('a once job completes at the hand-off, and its run’s failure is still told', async () => {
  const server = await startServer({ actions: [{ name: 'retired', run() {} }] })
  const job = await jobFor(
    server,
    { step: { action: { name: 'retired' } } },
    { schedule: { once: { runAt: server.inMs(HOUR) } } },
  )
  await server.restart({ actions: [] })
  const run = await finishedRun(server, await fireNext(server, job))
  expect(run).toMatchObject({
    status: 'FAILED',
    steps: [{ result: { status: 'SKIPPED', reason: 'TARGET_UNAVAILABLE' } }],
  })
  expect(await server.job(job.id, 'status diagnosis { stage }')).toEqual({
    status: 'COMPLETED',
    diagnosis: { stage: 'RESULT' },
  })
  expect(await notificationsOf(server)).toMatchObject([{ kind: 'LOSS' }])
})

test('an action step shows its progress on the handed-off fire, and a cancel aborts it', async () => {
  const run = vi.fn((_, { progress }) => new Promise(() => progress('row 7')))
  const server = await startServer({ actions: [{ name: 'long', timeoutSeconds: 3600, run }] })
  const fire = await fireNext(server, await jobFor(server, { step: { action: { name: 'long' } } }))
  await until(async () => (await server.fire(fire.id, 'progressNote')).progressNote === 'row 7')
  await server.confirm('stopFire', { id: fire.id })
  await until(() => run.mock.calls[0][1].signal.aborted)
  expect((await runOf(server, fire)).status).toBe('CANCELLED')
})

test('a failed run makes its fire troubled, and is counted among the hand-offs', async () => {
  const server = await startServer()
  const receiver = await startReceiver(
    ({ body }, response) => void response.writeHead(body.data.manual ? 200 : 400).end(),
  )
  const job = await jobFor(server, { post: post(receiver) }, { schedule: yearly(server) })
  const failed = await fireNext(server, job)
  await finishedRun(server, failed)
  const fine = await runNow(server, job)
  await finishedRun(server, fine)

  const statistics = 'statistics { total { fires handedOff failedRuns failed } }'
  const total = { fires: 2, handedOff: 2, failedRuns: 1, failed: 0 }
  expect(
    await server.query(`{
      ${statistics} cronJob(id: "${job.id}") { ${statistics} }
      yes: fires(filter: { troubled: true }) { nodes { id } } no: fires(filter: { troubled: false }) { nodes { id } } }`),
  ).toEqual({
    statistics: { total },
    cronJob: { statistics: { total } },
    yes: { nodes: [{ id: failed.id }] },
    no: { nodes: [{ id: fine.id }] },
  })
})
