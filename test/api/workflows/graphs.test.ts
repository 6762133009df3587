import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { codesOf, message, startCleanServer, startSilentReceiver, webhook } from '../../support/jobs.ts'
import { finishedRun, fireNext, letPass, newAgent, runNow, runOf, saveWorkflow, yearly } from '../../support/runs.ts'
import { signIn } from '../../support/tenants.ts'

const jobFor = async (api, steps, more = {}) =>
  api.createJob({ target: { workflow: { workflowId: await saveWorkflow(api, steps), input: { day: 1 } } }, ...more })
const statusesOf = ({ status, steps }) => ({ run: status, ...Object.fromEntries(steps.map((s) => [s.name, s.status])) })
const diagnosisOf = async (api, { id }) => (await api.fire(id, 'diagnosis { stage summary hint }')).diagnosis

async function startDiamond(server) {
  const { url, requests } = await startSilentReceiver()
  const target = webhook(url)
  const job = await jobFor(server, {
    first: message(),
    left: target,
    right: { target, after: ['first'], policy: { maxAttempts: 1 } },
    last: { target, after: ['left', 'right'] },
    alert: { target: message(), when: 'FAILED' },
    tidy: { target, after: ['last'], when: 'ALWAYS' },
  })
  const fire = await runNow(server, job)
  const sent = (step) => requests.filter(({ body }) => body.data.step === step)
  const request = (step, nth = 0) => until(() => sent(step)[nth])
  return { job, fire, sent, request, left: await request('left'), right: await request('right') }
}

test('steps run side by side, and each gets the outputs of those that it comes after', async () => {
  const server = await startCleanServer()
  const { fire, request, left, right } = await startDiamond(server)
  expect(statusesOf(await runOf(server, fire))).toMatchObject({ left: 'RUNNING', right: 'RUNNING', last: 'WAITING' })
  left.response.end('1')
  right.response.end('2')
  const last = await request('last')
  expect(last.body.data.steps).toMatchObject({ left: { output: 1 }, right: { output: 2 } })
  last.response.end()
  const tidy = await request('tidy')
  expect(Object.keys(tidy.body.data.steps)).toEqual(['first', 'left', 'right', 'last'])
  tidy.response.end()
  const run = await finishedRun(server, fire)
  expect(statusesOf(run)).toMatchObject({ run: 'SUCCEEDED', alert: 'SKIPPED', tidy: 'SUCCEEDED' })
  expect(run.steps[4].result).toMatchObject({
    reason: 'CONDITION',
    summary: expect.stringMatching(/only after a fail/),
  })
})

test('a run with a failed step has failed though it tidied up, and goes on from there once', async () => {
  const server = await startCleanServer()
  const { fire, sent, request, left, right } = await startDiamond(server)
  const id = fire.workflowRunId
  right.response.writeHead(503).end()
  await until(async () => (await runOf(server, fire)).steps[2].result)
  expect((await diagnosisOf(server, fire)).summary).toMatch(/at workflow step left, but step right has failed/)
  expect(codesOf(await server.attempt('resumeWorkflowRun', { id }))).toEqual(['INVALID_INPUT'])
  left.response.end('1')
  ;(await request('tidy')).response.end()
  const failed = await finishedRun(server, fire)
  const ended = { first: 'SUCCEEDED', left: 'SUCCEEDED', tidy: 'SUCCEEDED' }
  expect(statusesOf(failed)).toEqual({ run: 'FAILED', ...ended, right: 'FAILED', last: 'SKIPPED', alert: 'SUCCEEDED' })
  expect(failed.steps[3].result.summary).toBe('step right failed')
  expect(await diagnosisOf(server, fire)).toMatchObject({
    summary: expect.stringMatching(/step right.*503/),
    hint: expect.stringContaining(`retry ${fire.id} --from-failed`),
  })
  expect((await server.fire(fire.id, 'availableActions')).availableActions).toEqual(['RETRY', 'RESUME'])

  const ask = async () => (await server.mutate('resumeWorkflowRun', { id }, 'confirmation { id }')).confirmation.id
  const [asked, askedAgain] = [await ask(), await ask()]
  expect(sent('right')).toHaveLength(1)
  const approve = (id) => server.attempt('approveConfirmation', { id }, 'fire { id }')
  const [{ fire: resumed }, repeated] = await Promise.all([approve(asked), approve(asked)])
  expect(repeated.fire).toEqual(resumed)
  expect(codesOf(await approve(askedAgain))).toEqual(['INVALID_INPUT'])

  const again = await request('right', 1)
  expect(again.headers['webhook-id']).toBe(right.headers['webhook-id'])
  again.response.end('2')
  const last = await request('last')
  expect(last.body.data.steps).toMatchObject({ left: { output: 1 }, right: { output: 2 } })
  last.response.end()
  ;(await request('tidy', 1)).response.end()
  const run = await finishedRun(server, resumed)
  expect(statusesOf(run)).toEqual({
    run: 'SUCCEEDED',
    ...ended,
    right: 'SUCCEEDED',
    last: 'SUCCEEDED',
    alert: 'SKIPPED',
  })
  expect(run.steps.map(({ keptFrom }) => keptFrom?.id)).toEqual([fire.id, fire.id, ...Array(4)])
  expect(sent('left')).toHaveLength(1)
  expect(await server.sql('SELECT FROM "Message"')).toHaveLength(2)
  expect(await runOf(server, fire)).toEqual(failed)
})

test('a stop ends every open step, and begins no other', async () => {
  const server = await startCleanServer()
  const { fire } = await startDiamond(server)
  await server.confirm('stopFire', { id: fire.id })
  expect(statusesOf(await runOf(server, fire))).toEqual({
    ...{ run: 'CANCELLED', first: 'SUCCEEDED', left: 'CANCELLED', right: 'CANCELLED' },
    ...{ last: 'SKIPPED', alert: 'SKIPPED', tidy: 'SKIPPED' },
  })
  expect(await server.sql('SELECT FROM "Task"')).toEqual([])
})

test('an agent’s step is claimed and judged by its own policy, and its late success is kept', async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const { target } = agent
  const steps = { ask: target, check: { target, policy: { silenceTimeoutSeconds: 15 } }, tell: message() }
  const fire = await runNow(server, await jobFor(server, steps, { schedule: yearly(server, 60 * MINUTE) }))
  await letPass(server, 2 * MINUTE)
  expect((await diagnosisOf(server, fire)).summary).toMatch(/step ask waits for its agent/)
  expect(await (await newAgent(server)).claim()).toEqual([])
  const [ask] = await agent.claim()
  expect(ask).toMatchObject({ heartbeatSeconds: 10, step: { name: 'ask', input: { day: 1 }, steps: {} } })
  for (let repeat = 0; repeat < 2; repeat++)
    expect((await agent.report(ask, 'SUCCESS', { output: 7 })).userErrors).toEqual([])

  const [check] = await agent.claim()
  expect(check).toMatchObject({ heartbeatSeconds: 5, step: { name: 'check', steps: { ask: { output: 7 } } } })
  await server.advance(MINUTE)
  const run = await finishedRun(server, fire)
  expect(statusesOf(run)).toEqual({ run: 'FAILED', ask: 'SUCCEEDED', check: 'FAILED', tell: 'SKIPPED' })
  expect(await agent.heartbeat(check)).toEqual({ stop: false, userErrors: [] })
  expect((await server.fire(fire.id, 'availableActions')).availableActions).toEqual(['STOP'])
  await agent.report(check)
  const resumed = (await server.confirm('resumeWorkflowRun', { id: run.id })).fire
  expect((await runOf(server, resumed)).status).toBe('SUCCEEDED')
})

test('each of a tenant’s agent steps takes a place under maxRunning, and needs an agent that still serves it', async () => {
  const server = await startCleanServer()
  const [pool, own] = [await newAgent(server, { shared: true }), await newAgent(server)]
  await server.mutate('saveTenant', { key: 'alice', maxRunning: 2, allowedTargets: ['WORKFLOW', 'AGENT'] })
  const alice = await signIn(server, 'alice')
  const save = async (target) =>
    codesOf(await alice.attempt('saveWorkflow', { name: 'x', steps: [{ name: 's', target }] }))
  expect([await save(own.target), await save({ command: { agentId: pool.id, command: 'ls' } })]).toEqual([
    ['NOT_FOUND'],
    ['FORBIDDEN'],
  ])
  const beside = { target: pool.target, after: [] }
  const fire = await runNow(alice, await jobFor(alice, { a: beside, b: beside, c: beside, d: beside }))
  const claims = await pool.claim({ limit: 9 })
  expect([claims.length, await pool.claim()]).toEqual([2, []])
  await pool.report(claims[0])
  const [third, ...more] = await pool.claim({ limit: 9, waitSeconds: 20 })
  expect(more).toEqual([])
  await pool.report(claims[1])
  await pool.report(third)
  await server.sql('UPDATE "Principal" SET shared = false')
  await server.restart()
  await until(async () => {
    expect(await pool.claim()).toEqual([])
    return (await runOf(alice, fire)).finishedAt
  })
  expect((await runOf(alice, fire)).steps[3].result).toMatchObject({ reason: 'TARGET_UNAVAILABLE' })
})

test('a workflow that has a command is for admins, and gains none while another’s job points to it', async () => {
  const server = await startCleanServer()
  const [runner, editor] = [await newAgent(server), await server.principal('EDITOR')]
  const agent = await newAgent(server, { allowedTargets: ['WORKFLOW'] })
  const shell = { command: { agentId: runner.id, command: 'backup' } }
  const workflowId = await saveWorkflow(editor, { step: message() })
  const definition = { name: 'job', schedule: yearly(server), target: { workflow: { workflowId } } }
  const theirs = await editor.createJob(definition)
  const runTheirs = { id: theirs.id, expectedVersion: 1 }
  const { confirmation } = await editor.mutate('runCronJobNow', runTheirs, 'confirmation { id }')
  for (const dryRun of [true, false]) {
    const refused = await server.attempt('saveWorkflow', {
      name: 'flow',
      steps: [{ name: 'step', target: shell }],
      dryRun,
    })
    expect(refused.userErrors).toMatchObject([{ code: 'IN_USE', message: expect.stringContaining(theirs.id) }])
  }
  const giveRole = (role) => server.sql(`UPDATE "Principal" SET role = '${role}' WHERE id = '${editor.id}'`)
  await giveRole('ADMIN')
  await saveWorkflow(server, { step: shell })
  await giveRole('EDITOR')

  const job = await server.createJob({ ...definition, enabled: false })
  await server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level: 'MANAGE' })
  const fire = await runNow(server, job)
  await runner.report((await runner.claim({ commands: true }))[0], 'FAILED', { output: { exitCode: 3 } })
  expect((await diagnosisOf(editor, fire)).summary).toMatch(/run failed \(workflow step step: exit code 3/)
  const { id } = job
  const span = { from: server.inMs(-60 * MINUTE), until: server.inMs(-MINUTE) }
  const save = (name, target) => ['saveWorkflow', { name, steps: [{ name: 'step', target }] }]
  const ofAuthors = [
    ['createCronJob', { job: definition }],
    ['updateCronJob', { id, expectedVersion: 2, patch: { name: 'mine' } }],
    ['duplicateCronJob', { id }],
    ['setCronJobEnabled', { id, enabled: true }],
    ['setCronJobEnabled', { id, enabled: false, until: server.inMs(MINUTE / 2) }],
    ['runCronJobNow', { id, expectedVersion: 2 }],
    ['retryFire', { id: fire.id }],
    ['resumeWorkflowRun', { id: fire.workflowRunId }],
  ]
  const hourly = await server.createJob({
    ...definition,
    schedule: { cron: { expression: '*/30 * * * *' } },
    enabled: false,
  })
  const ofEditors = [
    save('flow', message()),
    save('other', shell),
    ['approveConfirmation', confirmation],
    ['backfillCronJob', { id: hourly.id, expectedVersion: 1, ...span }],
  ]
  for (const [caller, calls] of [
    [editor, [...ofAuthors, ...ofEditors]],
    [agent, ofAuthors],
  ]) {
    for (const [name, input] of calls) expect(codesOf(await caller.attempt(name, input)), name).toEqual(['FORBIDDEN'])
    expect((await caller.job(id)).availableActions).toEqual(['CANCEL'])
    expect((await caller.fire(fire.id, 'availableActions')).availableActions).toEqual([])
  }

  const barred = await fireNext(server, theirs)
  expect(barred).toMatchObject({ workflowRunId: null, result: { status: 'SKIPPED', reason: 'PERMISSION' } })
  expect((await diagnosisOf(editor, barred)).summary).toMatch(/runs a command.*no admin/)
  await server.mutate('updateCronJob', { ...runTheirs, patch: {} })
  expect((await server.confirm('retryFire', { id: barred.id })).fire.status).toBe('HANDED_OFF')
})
