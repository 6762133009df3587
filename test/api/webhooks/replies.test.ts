import { expect, test } from 'vitest'
import { defineAction, ExactNumber, z } from '../../../src/index.ts'
import { expectFires, startCleanServer, webhook } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finishedRun, runNow, saveWorkflow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

test('a reply that is cut off or unreadable is UNKNOWN, and is not repeated', async () => {
  const server = await startCleanServer()
  for (const spoil of [
    (response) => response.write('batch 4', () => response.destroy()),
    (response) => response.socket.end('done\n'),
  ]) {
    const receiver = await startReceiver((_, response) => spoil(response))
    const job = await server.createJob({ target: webhook(receiver.url) })
    await runNow(server, job)
    expect(await expectFires(server, job, ['UNKNOWN TARGET_ERROR'])).toMatchObject([{ delivery: { attempts: 1 } }])
    expect(receiver.requests).toHaveLength(1)
  }
})

test('under maxAttempts: 1, a fire is not lost to a kept connection that the receiver is closing', async () => {
  const server = await startCleanServer()
  const used = new Set()
  const receiver = await startReceiver((_, response) => {
    if (used.has(response.socket)) return void response.destroy()
    used.add(response.socket)
    response.end()
  })
  for (const maxAttempts of [2, 1, 1]) {
    const job = await server.createJob({ target: webhook(receiver.url), policy: { maxAttempts } })
    await runNow(server, job)
    await expectFires(server, job, ['SUCCESS'])
  }
})

test("a redirect's diagnosis says that the URL must change, and its Location is content", async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver(
    (_, response) => void response.writeHead(301, { location: '/moved?key=hush' }).end(),
  )
  const job = await server.createJob({ target: webhook(receiver.url) })
  await runNow(server, job)
  const [fire] = await expectFires(server, job, ['FAILED TARGET_ERROR'])
  expect(fire.result.summary).toContain('Location: /moved?key=hush')
  const { diagnosis } = await server.fire(fire.id, 'diagnosis { summary hint }')
  expect(diagnosis.hint).toContain('The URL must change')
  expect(JSON.stringify([diagnosis, fire.delivery, server.logs])).not.toContain('hush')
})

async function runWorkflow(server, workflowId) {
  const job = await server.createJob({ target: { workflow: { workflowId } } })
  return finishedRun(server, await runNow(server, job))
}

test('a later step gets a reply whole, with its digits, or not at all', async () => {
  const server = await startCleanServer()
  const large = `{"id":1234567890123456789,"rows":"${'x'.repeat(200_000)}"}`
  const replies = { '/large': large, '/huge': JSON.stringify(['x'.repeat(300_000)]) }
  const { url, requests } = await startReceiver(({ path }, response) => void response.end(replies[path]))
  const workflowId = await saveWorkflow(server, {
    large: webhook(`${url}/large`),
    huge: webhook(`${url}/huge`),
    last: webhook(url),
  })
  const run = await runWorkflow(server, workflowId)
  expect(requests[2].raw.includes(large)).toBe(true)
  expect(requests[2].body.data.steps.huge.output).toBeNull()
  expect(run.steps[1].result).toMatchObject({ status: 'SUCCESS', summary: expect.stringContaining('too large') })
})

test('an action gets a long number as an ExactNumber, and can return it', async () => {
  const seen = []
  const echo = defineAction({
    name: 'echo',
    input: z.object({ id: z.instanceof(ExactNumber) }),
    run(input, { steps }) {
      seen.push(input, steps.first.output)
      return input
    },
  })
  const server = await startServer({ actions: [echo] })
  const { url, requests } = await startReceiver((_, response) => void response.end('[9007199254740993,1.0]'))
  const { saveWorkflow: saved } = await server.query(`mutation { saveWorkflow(input: { name: "flow", steps: [
    { name: "first", target: { webhook: { url: "${url}" } } }
    { name: "echo", target: { action: { name: "echo", input: { id: 1234567890123456789 } } } }
    { name: "last", target: { webhook: { url: "${url}" } } }
  ] }) { workflow { id } } }`)
  await runWorkflow(server, saved.workflow.id)
  expect(seen).toStrictEqual([{ id: new ExactNumber('1234567890123456789') }, [new ExactNumber('9007199254740993'), 1]])
  expect(requests[1].raw).toContain('{"id":1234567890123456789}')
})
