import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { expectFires, startCleanServer, startSilentReceiver, webhook } from '../../support/jobs.ts'
import { finished, finishedRun, fireNext, letPass, runNow, saveWorkflow, yearly } from '../../support/runs.ts'
import { call } from './support.ts'

async function start(options = {}) {
  const [server, receiver] = await Promise.all([startCleanServer(options), startSilentReceiver()])
  const target = webhook(receiver.url, { callback: true })
  let taken = 0
  async function nextRequest() {
    const request = await receiver.request(taken++)
    const answer = (status) => request.response.writeHead(status).end()
    return { ...request, url: request.body.data.callbackUrl, answer }
  }
  /** Fires a new job, and leaves its request unanswered. */
  async function send(more = {}) {
    const job = await server.createJob({ target, schedule: yearly(server, 30_000), ...more })
    return { job, fire: await fireNext(server, job), ...(await nextRequest()) }
  }
  async function accept(more = {}) {
    const sent = await send(more)
    sent.answer(202)
    await until(async () => (await server.fire(sent.fire.id)).delivery.status === 'DELIVERED')
    return sent
  }
  return { server, receiver, target, nextRequest, send, accept }
}

test('a 202 leaves the fire running until its URL is called, and a repeat changes nothing', async () => {
  const { server, accept, send } = await start()
  const { fire, url, headers, raw } = await accept()
  expect(headers['cronfire-callback-url']).toBe(url)
  new Webhook(server.app.engine.membership.secrets[0]).verify(raw, headers)
  expect(await call(`${url}/log`, 'one\ntwo of three\n')).toBe(200)
  expect(await server.fire(fire.id, 'status progressNote diagnosis { summary }')).toEqual({
    status: 'RUNNING',
    progressNote: 'two of three',
    diagnosis: { summary: expect.stringContaining('waits for its callback') },
  })
  expect(await Promise.all([call(url, '{"rows":3}'), call(url, '{"rows":3}')])).toEqual([200, 200])
  expect(await server.fire(fire.id)).toMatchObject({
    result: { status: 'SUCCESS', source: 'AGENT', output: { rows: 3 } },
    lateResult: null,
  })

  const failing = await accept()
  for (const forged of [
    failing.url.slice(0, -1),
    url.replace(fire.id, failing.fire.id),
    failing.url.replace('-0-', '-1-'),
  ])
    expect(await call(forged)).toBe(404)
  await call(`${failing.url}/3`, 'disk full')
  expect(await server.fire(failing.fire.id)).toMatchObject({
    delivery: { status: 'DELIVERED', attempts: 1 },
    result: { status: 'FAILED', summary: 'exit code 3', output: 'disk full' },
  })

  const quick = await send()
  quick.answer(200)
  expect((await finished(server, quick.fire)).result).toMatchObject({ status: 'SUCCESS', source: 'SYSTEM' })
  expect(JSON.stringify(server.logs)).not.toContain(url.slice(-32))
})

test('a call may beat the reply, and the URL of a refused try ends no later one', async () => {
  const { server, send, nextRequest } = await start()
  const early = await send()
  await call(`${early.url}/fail`)
  early.answer(202)

  const chatty = await send()
  await call(`${chatty.url}/log`, 'begun')
  chatty.answer(202)
  await until(async () => (await server.fire(chatty.fire.id)).delivery.status === 'DELIVERED')
  expect(await server.fire(chatty.fire.id, 'progressNote')).toEqual({ progressNote: 'begun' })
  await expectFires(server, early.job, ['FAILED'])

  const first = await send({ policy: { retryDelaySeconds: 60, maxRetryDelaySeconds: 60 } })
  const retry = async (count) => {
    await until(async () => (await server.sql(`SELECT FROM "Task" WHERE state = 'READY' AND attempts = ${count}`))[0])
    await server.advance(1.5 * MINUTE)
    return nextRequest()
  }
  first.answer(500)
  const second = await retry(1)
  expect(await call(`${first.url}/fail`)).toBe(410)
  second.response.destroy()
  // The receiver may have got the second try, and then drops the third as a repeat.
  const third = await retry(2)
  expect(third.url).toBe(second.url)
  // Nor does the refusal of a repeat take the URL from the work that may be under way.
  third.answer(503)
  const fourth = await retry(3)
  fourth.answer(202)
  expect([fourth.url, await call(second.url)]).toEqual([second.url, 200])
  await expectFires(server, first.job, ['SUCCESS'])
})

test('work that has shown itself, by a call or by the start of a 202, is waited for whatever becomes of the reply', async () => {
  const { server, send } = await start()
  const once = { policy: { maxAttempts: 1 } }
  const sent = [await send(once), await send(once), await send(once), await send(once)]
  const [cutOff, lost, gateway] = sent
  cutOff.response.writeHead(202).write('working', () => cutOff.response.destroy())
  for (const { url } of sent.slice(1)) await call(`${url}/start`)
  lost.response.destroy()
  gateway.answer(504)
  await until(async () => (await server.sql(`SELECT FROM "Task" WHERE state = 'CLAIMED'`)).length === 3)
  const before = server.url
  await server.restart()
  await until(async () => (await server.sql(`SELECT FROM "Task" WHERE state = 'CLAIMED'`)).length === 4)
  for (const { job, url } of sent) {
    await call(url.replace(before, server.url))
    await expectFires(server, job, ['SUCCESS'])
  }
})

test('it keeps its place in a pool until its end or its silence, and is told to stop if that place was taken', async () => {
  const { server, receiver, target, accept, nextRequest } = await start()
  await server.mutate('savePool', { name: 'db', maxRunning: 1 })
  const policy = { pool: 'db' }
  const first = await accept({ policy })
  for (let count = 0; count < 2; count++) await runNow(server, await server.createJob({ target, policy }))
  const load = async () => (await server.query('{ pools { running waiting } }')).pools
  await letPass(server, 4 * MINUTE)
  expect([await load(), receiver.requests.length]).toEqual([[{ running: 1, waiting: 2 }], 1])
  await call(`${first.url}/fail`)

  const silent = await nextRequest()
  silent.answer(202)
  await until(async () => (await server.sql(`SELECT FROM "Task" WHERE state = 'CLAIMED'`))[0])
  await letPass(server, 6 * MINUTE)
  const last = await nextRequest()
  expect(await call(`${silent.url}/log`, 'still here')).toBe(410)
  await call(last.url)
  expect([await call(`${silent.url}/log`, 'still here'), await load()]).toEqual([200, [{ running: 1, waiting: 0 }]])
  await call(silent.url)
  expect(await load()).toEqual([{ running: 0, waiting: 0 }])
})

test('it is judged by silence, of which our downtime is no part, and a late call is kept', async () => {
  const { server, accept } = await start()
  const { job, fire, url } = await accept()
  for (let hour = 0; hour < 3; hour++) {
    await server.downFor(60 * MINUTE)
    await letPass(server, 4 * MINUTE)
    await call(`${url}/log`, '')
  }
  await expectFires(server, job, ['RUNNING'])
  await letPass(server, 6 * MINUTE)
  await expectFires(server, job, ['TIMEOUT TIMEOUT'])
  expect((await server.job(job.id, 'diagnosis { summary }')).diagnosis.summary).toContain('no call for 5 minutes')
  expect(await call(`${url}/log`, 'still here')).toBe(200)
  expect(await server.fire(fire.id, 'availableActions')).toEqual({ availableActions: ['STOP'] })
  await call(url, 'done')
  expect((await server.fire(fire.id)).lateResult).toMatchObject({ status: 'SUCCESS', output: 'done' })
  expect(await server.job(job.id, 'failing')).toEqual({ failing: false })

  const stopped = await accept()
  await server.confirm('stopFire', { id: stopped.fire.id })
  expect(await call(`${stopped.url}/log`, 'more')).toBe(410)
})

test("a step's callback outlives a restart, and gives the next step its output", async () => {
  const { server, receiver, target, send, nextRequest } = await start({ publicUrl: 'https://cron.example.com/ops' })
  const workflowId = await saveWorkflow(server, { dump: target, load: webhook(receiver.url) })
  const { fire, url, answer } = await send({ target: { workflow: { workflowId } } })
  answer(202)
  await until(async () => (await server.sql(`SELECT FROM "Task" WHERE state = 'CLAIMED'`))[0])
  await server.restart()
  expect(await call(url.replace('https://cron.example.com/ops', server.url), '{"file":"a.csv"}')).toBe(200)
  const load = await nextRequest()
  expect(load.body.data.steps).toEqual({ dump: { output: { file: 'a.csv' } } })
  expect(load.url).toBeUndefined()
  load.answer(202)
  expect((await finishedRun(server, fire)).status).toBe('SUCCEEDED')
})
