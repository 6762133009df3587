import { expect, test } from 'vitest'
import { defineAction, z } from '../../../src/index.ts'
import { MINUTE, until } from '../../support/api.ts'
import { message, startCleanServer, versionOf, webhook } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, finishedRun, finishNext, fireNext, newAgent, runNow, yearly } from '../../support/runs.ts'
import { daily, days, ended, expectBackfill, march, start } from '../backfill/support.ts'

const diagnosisOf = async (server, { id }) => (await server.fire(id, 'diagnosis { summary }')).diagnosis.summary

test('every try sends the same text, and a fire builds on the success before it, also in the past', async () => {
  const server = await startCleanServer()
  let status = 200
  const receiver = await startReceiver(({ body }, response) => response.writeHead(status).end(`{"to":"${body.day}"}`))
  const body = '{"day":"{{ fire.date }}","from":{{ previousResult.output.to }},"since":"{{ previous.scheduledFor }}"}'
  const job = await server.createJob({
    templates: true,
    schedule: daily,
    target: webhook(`${receiver.url}/{{ fire.date }}`, {
      body,
      headers: [{ name: 'Key', value: '{{fire.deliveryId}}' }],
    }),
  })
  const sent = () => receiver.requests.at(-1)
  const first = await finishNext(server, job)
  const today = first.scheduledFor.slice(0, 10)
  expect(sent()).toMatchObject({ path: `/${today}`, headers: { key: first.id }, body: { day: today, from: null } })

  status = 503
  const second = await fireNext(server, job)
  await until(async () => (await server.fire(second.id)).delivery.lastError)
  const { raw } = sent()
  expect(JSON.parse(raw)).toMatchObject({ from: today, since: first.scheduledFor })
  status = 200
  // As if another fire had succeeded between the two tries.
  await server.sql(
    `UPDATE "Fire" SET result = '{"status":"SUCCESS","source":"SYSTEM","output":{"to":"later"}}' WHERE id = '${first.id}'`,
  )
  await server.advance(MINUTE)
  await finished(server, second)
  const tries = receiver.requests.filter(({ headers }) => headers.key === second.id)
  expect(tries.length).toBeGreaterThan(1)
  expect(new Set(tries.map((request) => request.raw))).toEqual(new Set([raw]))

  await expectBackfill(server, await start(server, job, days(2)), { ...ended, succeeded: 2 })
  expect(receiver.requests.slice(-2).map((request) => request.body)).toEqual([
    { day: '2024-03-01', from: null, since: '2024-02-29T09:00:00.000Z' },
    { day: '2024-03-02', from: '2024-03-01', since: march(1) },
  ])

  status = 400
  await expectBackfill(server, await start(server, job, days(3)), { ...ended, failed: 1 })
  const lost = (await server.fires(job.id)).find(({ scheduledFor }) => scheduledFor === march(3))
  status = 200
  await finished(server, (await server.confirm('retryFire', { id: lost.id })).fire)
  expect(sent()).toMatchObject({ headers: { key: lost.id }, body: { day: '2024-03-03', from: '2024-03-02' } })
})

test('agents, commands and actions get their values, and a missing one ends the fire with its name', async () => {
  const echo = defineAction({ name: 'echo', input: z.object({ day: z.iso.date() }), run: (input) => input })
  const server = await startCleanServer({ actions: [echo] })
  const agent = await newAgent(server)
  const prompt = { agentId: agent.id, message: 'From {{ previousResult.output.to }}', payload: ['{{ fire.id }}'] }
  const run = await agent.startRun({ templates: true, target: { agent: prompt } })
  expect(run).toMatchObject({ message: 'From ', payload: [run.fire.id] })
  await agent.report(run, 'SUCCESS', { output: { other: 1 } })
  const unfilled = await runNow(server, run.job)
  expect(unfilled.result).toMatchObject({ status: 'SKIPPED', reason: 'INVALID_INPUT' })
  expect(await diagnosisOf(server, unfilled)).toContain('({{ previousResult.output.to }} has no value)')

  const command = {
    agentId: agent.id,
    command: 'dump',
    stdin: '{{ fire.id }}',
    env: [{ name: 'A', value: '{{fire.id}}' }],
  }
  const filled = await agent.startRun({ templates: true, target: { command } })
  expect(filled.command).toMatchObject({ stdin: filled.fire.id, env: [{ name: 'A', value: filled.fire.id }] })
  const plain = await agent.startRun({ target: { command: { ...command, stdin: '{{ no }}' } } })
  expect(plain.command).toMatchObject({ stdin: '{{ no }}', env: [{ name: 'A', value: '{{fire.id}}' }] })
  const { userErrors } = await server.attempt('updateCronJob', { ...versionOf(plain.job), patch: { templates: true } })
  expect(userErrors).toMatchObject([{ field: ['input', 'patch', 'target', 'command', 'stdin'] }])

  const action = { name: 'echo', input: { day: '{{ fire.date }}' } }
  const fire = await finishNext(
    server,
    await server.createJob({ templates: true, schedule: yearly(server), target: { action } }),
  )
  expect(fire.result.output).toEqual({ day: fire.scheduledFor.slice(0, 10) })
})

test("steps refer to their workflow's input and to earlier outputs, which are not filled in again", async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver((_, response) => response.end('{"rows":[{"id":"a/b {{ fire.id }}"}]}'))
  const steps = [
    { name: 'list', target: webhook(receiver.url) },
    { name: 'get', target: webhook(`${receiver.url}/{{ steps.list.output.rows[0].id }}?day={{ input.day }}`) },
    { name: 'tell', target: message('room', '{{ steps.get.output.rows.0.id }}') },
    { name: 'lost', target: message('room', '{{ input.nothing }}') },
  ].map((step) => ({ ...step, templates: true }))
  const { userErrors } = await server.attempt('saveWorkflow', { name: 'flow', steps: steps.slice(1) })
  expect(userErrors).toMatchObject([{ field: ['input', 'steps', '0', 'target', 'webhook', 'url'] }])

  const { workflow } = await server.mutate('saveWorkflow', { name: 'flow', steps }, 'workflow { id }')
  const target = { workflow: { workflowId: workflow.id, input: { day: '{{ fire.date }}' } } }
  const fire = await runNow(server, await server.createJob({ templates: true, target }))
  const day = fire.scheduledFor.slice(0, 10)
  expect(await finishedRun(server, fire)).toMatchObject({ status: 'FAILED', input: { day } })
  expect(receiver.requests[1].path).toBe(`/a%2Fb%20%7B%7B%20fire.id%20%7D%7D?day=${day}`)
  expect(await server.sql('SELECT text FROM "Message"')).toEqual([{ text: 'a/b {{ fire.id }}' }])
  expect(await diagnosisOf(server, fire)).toContain('lost: {{ input.nothing }} has no value')
})

test("a command's second try gets the values of its first, which its log does not mask", async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const command = { agentId: agent.id, command: 'dump', env: [{ name: 'A', value: '{{ fire.id }}' }] }
  const first = await agent.startRun({ templates: true, target: { command }, policy: { maxAttempts: 2 } })
  await agent.mutate('appendLog', { claimToken: first.claimToken, text: `${first.fire.id}\n` })
  await agent.report(first, 'FAILED', { retryAfterSeconds: 1 })
  await server.advance(MINUTE)
  const second = await until(async () => (await agent.claim({ commands: true }))[0])
  expect(second.command.env).toEqual([{ name: 'A', value: first.fire.id }])
  const { log } = await server.query(`{ log(id: "${first.fire.id}") { chunks { text } } }`)
  expect(log.chunks).toEqual([{ text: `${first.fire.id}\n` }])
})
