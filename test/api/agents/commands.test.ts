import { expect, test } from 'vitest'
import { codesOf, newAgent, runNow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const env = [{ name: 'PASSWORD', value: 'hunter2' }]
const commandOn = (runner, more = {}) => ({ command: { agentId: runner.id, command: 'backup', ...more } })

test('only an admin may create, change or duplicate a command, whatever others are granted', async () => {
  const server = await startServer()
  const [runner, editor] = [await newAgent(server), await server.principal('EDITOR')]
  const target = commandOn(runner)
  const [job, harmless] = [await server.createJob({ target }), await server.createJob()]
  for (const { id } of [job, harmless]) {
    await server.mutate('setGrant', { cronJobId: id, agentId: runner.id, level: 'MANAGE' })
  }
  const definition = { name: 'job', schedule: yearly(server), target }
  for (const caller of [editor, runner]) {
    const refusals = [
      await caller.attempt('createCronJob', { job: definition }),
      await caller.attempt('createCronJobs', { jobs: [definition] }),
      await caller.attempt('updateCronJob', { id: harmless.id, expectedVersion: 2, patch: { target } }),
      await caller.attempt('updateCronJob', { id: job.id, expectedVersion: 2, patch: { schedule: yearly(server) } }),
      await caller.attempt('duplicateCronJob', { id: job.id }),
    ]
    expect(refusals.map(codesOf)).toEqual(Array(5).fill(['FORBIDDEN']))
    expect((await caller.job(job.id)).availableActions).toEqual(['PAUSE', 'RUN_NOW', 'CANCEL'])
  }
  const allowing = await server.attempt('updatePrincipal', { id: runner.id, allowedTargets: ['COMMAND'] })
  expect(codesOf(allowing)).toEqual(['INVALID_INPUT'])
  await server.mutate('duplicateCronJob', { id: job.id })
})

test('a command is claimed only by asking for commands, and only its claim shows the environment', async () => {
  const server = await startServer()
  const [runner, other] = [await newAgent(server), await newAgent(server)]
  let job = await server.createJob({
    target: commandOn(runner, { stdin: 'yes\n', env, timeoutSeconds: 90 }),
    policy: { overlap: 'ALLOW' },
  })
  const prompt = await runNow(server, await server.createJob({ target: runner.target }))
  await runNow(server, job)
  expect(await other.claim({ commands: true })).toEqual([])
  expect((await runner.claim({ commands: true, limit: 9 })).map(({ command }) => command)).toEqual([
    { command: 'backup', stdin: 'yes\n', env, timeoutSeconds: 90 },
  ])
  await runNow(server, job)
  expect(await runner.claim({ limit: 9 })).toMatchObject([{ fire: { id: prompt.id }, command: null }])
  await runner.claim({ commands: true })
  expect(await server.job(job.id, 'target { ... on CommandTarget { envNames } }')).toEqual({
    target: { envNames: ['PASSWORD'] },
  })

  job = await update(server, job, { target: commandOn(runner, { command: 'backup --all' }) })
  await runNow(server, job)
  expect(await runner.claim({ commands: true })).toMatchObject([{ command: { command: 'backup --all', env } }])
  for (const target of [commandOn(other), commandOn(other, { env: [{ name: 'PASSWORD' }] })]) {
    const moved = await server.attempt('updateCronJob', { id: job.id, expectedVersion: 1, patch: { target } })
    expect(moved.userErrors).toMatchObject([{ code: 'INVALID_INPUT', field: expect.arrayContaining(['env']) }])
  }
})

test('a command has no inactivity timeout unless it is given one, also when it began as another target', async () => {
  const server = await startServer()
  const runner = await newAgent(server)
  const inactivityOf = async ({ id }) =>
    (await server.job(id, 'policy { inactivityTimeoutSeconds }')).policy.inactivityTimeoutSeconds
  const target = commandOn(runner)
  const [command, prompt] = [await server.createJob({ target }), await server.createJob({ target: runner.target })]
  const chosen = await server.createJob({ target: runner.target, policy: { inactivityTimeoutSeconds: 30 } })
  expect([await inactivityOf(command), await inactivityOf(prompt)]).toEqual([0, 600])
  expect(await inactivityOf(await update(server, prompt, { target }))).toBe(0)
  expect(await inactivityOf(await update(server, command, { target: runner.target }))).toBe(600)
  expect(await inactivityOf(await update(server, chosen, { target }))).toBe(30)
})
