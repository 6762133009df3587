import { expect, test } from 'vitest'
import { startReceiver } from '../../support/receiver.ts'
import { codesOf, newAgent, runNow, saveWorkflow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const grantsOn = async (api, { id }) =>
  Object.fromEntries(
    (await api.job(id, 'grants { agent { id } level }')).grants.map(({ agent, level }) => [agent.id, level]),
  )

test('the floor is MANAGE for the creator and READ for the target, and no grant goes below it', async () => {
  const server = await startServer()
  const creator = await newAgent(server, { allowedTargets: ['AGENT'] })
  const [targeted, guest] = [await newAgent(server), await newAgent(server)]
  const job = await creator.createJob({ target: targeted.target })
  const floor = { [creator.id]: 'MANAGE', [targeted.id]: 'READ' }
  const grant = ({ id }, level) => server.attempt('setGrant', { cronJobId: job.id, agentId: id, level })
  expect(await grantsOn(server, job)).toEqual(floor)
  await grant(creator, 'READ')
  await grant(targeted, null)
  expect(await grantsOn(server, job)).toEqual(floor)
  expect(codesOf(await grant(await server.principal('VIEWER'), 'MANAGE'))).toEqual(['NOT_FOUND'])

  await grant(guest, 'MANAGE')
  const next = await update(guest, job, { name: 'renamed' })
  expect(await grantsOn(server, next)).toEqual({ ...floor, [guest.id]: 'MANAGE' })
  expect(await targeted.job(job.id, 'current { id }')).toEqual({ current: { id: next.id } })
  const { cronJob: copy } = await server.mutate('duplicateCronJob', { id: next.id }, 'cronJob { id }')
  expect(await grantsOn(server, copy)).toEqual({ [targeted.id]: 'READ' })
})

test('READ shows a job with its content and history, MANAGE also changes it, and neither approves', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const old = await server.createJob()
  const fire = await runNow(server, old)
  const { id } = await update(server, old, { name: 'renamed' })
  await server.mutate('setGrant', { cronJobId: id, agentId: agent.id, level: 'READ' })
  expect(
    await agent.fire(fire.id, 'message { text } cronJob { availableActions current { availableActions } }'),
  ).toEqual({
    message: { text: 'hello' },
    cronJob: { availableActions: [], current: { availableActions: [] } },
  })
  const refusals = [
    await agent.attempt('updateCronJob', { id, expectedVersion: 2, patch: { name: 'mine' } }),
    await agent.attempt('setCronJobEnabled', { id, enabled: false }),
    await agent.attempt('duplicateCronJob', { id }),
    await agent.attempt('cancelCronJob', { id, expectedVersion: 2 }),
    await agent.attempt('runCronJobNow', { id, expectedVersion: 2 }),
    await agent.attempt('retryFire', { id: fire.id }),
    await agent.attempt('stopFire', { id: fire.id }),
  ]
  expect(refusals.map(codesOf)).toEqual(Array(7).fill(['FORBIDDEN']))

  await server.mutate('setGrant', { cronJobId: id, agentId: agent.id, level: 'MANAGE' })
  await agent.mutate('setCronJobEnabled', { id, enabled: false })
  const { confirmation } = await agent.mutate('cancelCronJob', { id, expectedVersion: 4 }, 'confirmation { id }')
  expect(codesOf(await agent.attempt('approveConfirmation', confirmation))).toEqual(['FORBIDDEN'])
  expect((await server.job(id)).status).toBe('PAUSED')
})

test('an agent may target only itself or a message, until an admin allows more', async () => {
  const server = await startServer({ actions: [{ name: 'tidy', run() {} }] })
  const [agent, other] = [await newAgent(server), await newAgent(server)]
  const say = { message: { conversationId: 'room', text: 'hello' } }
  const targets = {
    WEBHOOK: { webhook: { url: (await startReceiver()).url } },
    ACTION: { action: { name: 'tidy' } },
    WORKFLOW: { workflow: { workflowId: await saveWorkflow(server, { say }) } },
    AGENT: other.target,
  }
  const own = await agent.createJob({ target: agent.target })
  await agent.createJob({ target: say })
  const allow = (allowedTargets) => server.mutate('updatePrincipal', { id: agent.id, allowedTargets })

  for (const [kind, target] of Object.entries(targets)) {
    await allow([kind])
    const job = await agent.createJob({ target })
    await allow(Object.keys(targets).filter((each) => each !== kind))
    const refusals = [
      await agent.attempt('createCronJob', { job: { name: 'job', schedule: yearly(server), target } }),
      await agent.attempt('updateCronJob', { id: own.id, expectedVersion: 1, patch: { target } }),
      await agent.attempt('duplicateCronJob', { id: job.id }),
    ]
    expect(refusals.map(codesOf), kind).toEqual(Array(3).fill(['FORBIDDEN']))
    // A job that it has already goes on.
    expect((await runNow(server, job)).result, kind).toBeNull()
  }
})

test('the audit log says who did what to a job, across its replacements', async () => {
  const server = await startServer()
  const [editor, agent] = [await server.principal('EDITOR'), await newAgent(server)]
  const old = await editor.createJob()
  await editor.mutate('setGrant', { cronJobId: old.id, agentId: agent.id, level: 'MANAGE' })
  const { id } = await update(agent, old, { name: 'renamed' })
  for (const enabled of [false, false, true]) await agent.mutate('setCronJobEnabled', { id, enabled })
  await agent.attempt('cancelCronJob', { id, expectedVersion: 1 })
  for (const decision of ['rejectConfirmation', 'approveConfirmation']) {
    const { confirmation } = await agent.mutate('cancelCronJob', { id, expectedVersion: 3 }, 'confirmation { id }')
    await editor.mutate(decision, confirmation)
  }
  await server.mutate('revokePrincipal', { id: agent.id })

  const { auditLog } = await server.job(old.id, 'auditLog { nodes { action principal { name } } }')
  expect(auditLog.nodes.reverse().map(({ action, principal }) => `${principal.name} ${action}`)).toEqual([
    'editor CREATE',
    'editor SET_GRANT',
    'agent UPDATE',
    'agent PAUSE',
    'agent RESUME',
    'agent REQUEST',
    'editor REJECT',
    'agent REQUEST',
    'editor APPROVE',
  ])
})
