import { expect, test } from 'vitest'
import { z } from '../../../src/index.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finishedRun, newAgent, runNow, saveWorkflow, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const say = { message: { conversationId: 'room', text: 'hello' } }
const LIST = '{ workflows { nodes { id name updatedAt steps { name target { description } } } } }'

test('a bad workflow is refused, with each bad step named, and the saved one stays', async () => {
  const server = await startServer({ actions: [{ name: 'count', input: z.number(), run() {} }] })
  const agent = await newAgent(server)
  const workflowId = await saveWorkflow(server, { greet: say })
  const before = await server.query(LIST)
  expect(before.workflows.nodes).toMatchObject([{ id: workflowId, name: 'flow', steps: [{ name: 'greet' }] }])

  const faultsIn = async (steps, name = 'flow') =>
    (await server.attempt('saveWorkflow', { name, steps })).userErrors.map(
      ({ code, field, message }) => `${code} ${field.join('.')}: ${message}`,
    )
  const numbered = (targets) => targets.map((target, index) => ({ name: `step${index}`, target }))
  expect(await faultsIn([])).toEqual([expect.stringMatching(/^INVALID_INPUT input.steps: .*at least one/)])
  expect(await faultsIn(numbered(Array(101).fill(say)))).toEqual([expect.stringMatching(/input.steps: .*100/)])
  expect(await faultsIn(numbered([say]), ' ')).toEqual([expect.stringMatching(/input.name: /)])
  expect(await faultsIn(Array(2).fill({ name: 'twin', target: say }))).toEqual([
    expect.stringMatching(/input.steps.1.name: .*twin/),
  ])
  const graph = (...steps) => faultsIn(steps.map((step) => ({ target: say, ...step })))
  expect(await graph({ name: 'a', after: ['c'] }, { name: 'b' }, { name: 'c' })).toEqual([
    expect.stringMatching(/input.steps.0.after: .*a after c after b after a/),
  ])
  expect(
    await graph(
      { name: 'a', when: 'FAILED' },
      { name: 'b', after: [' a ', 'A'] },
      { name: 'c', policy: { overlap: 'ALLOW' } },
      { name: 'd', policy: { maxAttempts: 0 } },
    ),
  ).toEqual(
    [
      /0.when: .*after no step/,
      /1.after: b comes after A, but/,
      /2.policy.overlap: .*for a job/,
      /3.policy.maxAttempts: /,
    ].map((pattern) => expect.stringMatching(pattern)),
  )
  const targets = [
    say,
    { workflow: { workflowId } },
    { agent: { ...agent.target.agent, agentId: 'usr_nobody' } },
    { action: { name: 'count', input: 'many' } },
    { webhook: { url: 'example.com' } },
  ]
  expect(await faultsIn(numbered(targets))).toEqual(
    [
      /^INVALID_INPUT input.steps.1.target: .*webhook, a message, an agent, an action or a command/,
      /^NOT_FOUND input.steps.2.target.agent.agentId: .*no agent/,
      /^INVALID_INPUT input.steps.3.target.action.input: .*number/,
      /^INVALID_INPUT input.steps.4.target.webhook.url: .*http/,
    ].map((pattern) => expect.stringMatching(pattern)),
  )
  expect(await server.query(LIST)).toEqual(before)

  const job = { name: 'job', schedule: yearly(server), target: { workflow: { workflowId: 'flow' } } }
  expect((await server.attempt('createCronJob', { job })).userErrors).toMatchObject([
    { code: 'NOT_FOUND', field: ['input', 'job', 'target', 'workflow', 'workflowId'] },
  ])
})

test('a step that is saved again keeps its secret headers, and a hundred steps may have any names', async () => {
  const server = await startServer()
  const receiver = await startReceiver()
  const { url } = receiver
  await saveWorkflow(server, { call: { webhook: { url, headers: [{ name: 'x-key', value: 'secret' }] } } })
  const names = ['__proto__', 'constructor', 'a.b c', ...Array.from({ length: 96 }, (_, index) => `step${index}`)]
  const steps = [...names.map((name) => ({ name, target: say })), { name: 'call', target: { webhook: { url } } }]
  await server.mutate('saveWorkflow', { name: 'flow', steps })
  const { workflowByName } = await server.query('{ workflowByName(name: "flow") { id } }')

  const job = await server.createJob({ target: { workflow: { workflowId: workflowByName.id } } })
  expect((await finishedRun(server, await runNow(server, job))).status).toBe('SUCCEEDED')
  expect(receiver.requests[0].headers['x-key']).toBe('secret')
  expect(Object.keys(receiver.requests[0].body.data.steps)).toEqual(names)
})
