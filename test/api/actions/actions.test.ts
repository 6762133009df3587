import { expect, test, vi } from 'vitest'
import { defineAction, z } from '../../../src/index.ts'
import { eventually, HOUR, until } from '../../support/api.ts'
import { codesOf, finished, finishNext, fireNext, letPass, runNow, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const never = () => new Promise(() => {})
const jobFor = (server, name, input = undefined, more = {}) =>
  server.createJob({ target: { action: { name, input } }, schedule: yearly(server, HOUR), ...more })

test('actions are listed, get their parsed input, and what they return is the output', async () => {
  const run = vi.fn(({ a, b }) => ({ sum: a + b }))
  const input = z.object({ a: z.number(), b: z.number().default(2) })
  const server = await startServer({
    actions: [
      defineAction({ name: 'add', description: 'Adds.', input, timeoutSeconds: 5, safeToRepeat: true, run }),
      defineAction({ name: 'bare', run() {} }),
      defineAction({ name: 'odd', run: () => 1n }),
    ],
  })
  const { actions } = await server.query('{ actions { name description timeoutSeconds safeToRepeat inputSchema } }')
  expect(actions).toMatchObject([
    { name: 'add', description: 'Adds.', timeoutSeconds: 5, safeToRepeat: true, inputSchema: { required: ['a'] } },
    { name: 'bare', description: null, timeoutSeconds: 60, safeToRepeat: false },
    { name: 'odd' },
  ])

  const job = await jobFor(server, 'add', { a: 1 })
  const fire = await finishNext(server, job)
  expect(fire.result).toMatchObject({ status: 'SUCCESS', source: 'SYSTEM', output: { sum: 3 } })
  expect(fire.delivery).toMatchObject({ status: 'DELIVERED', attempts: 1 })
  expect(run.mock.calls).toMatchObject([
    [
      { a: 1, b: 2 },
      { fireId: fire.id, deliveryId: fire.id, cronJobId: job.id, scheduledFor: new Date(fire.scheduledFor) },
    ],
  ])
  expect((await finishNext(server, await jobFor(server, 'bare'))).result).toMatchObject({
    status: 'SUCCESS',
    output: null,
  })
  expect((await finishNext(server, await jobFor(server, 'odd'))).result).toMatchObject({
    status: 'SUCCESS',
    summary: expect.stringContaining('not JSON'),
  })
})

test('input is checked when a job is saved, and again when it fires', async () => {
  const run = vi.fn()
  const mail = (input) => defineAction({ name: 'mail', input: z.object(input), run })
  const parse = defineAction({ name: 'parse', input: z.string().transform((text) => JSON.parse(text)), run })
  const server = await startServer({ actions: [mail({ to: z.email() }), parse, defineAction({ name: 'old', run })] })
  const refusalOf = async (action) =>
    (
      await server.attempt('createCronJob', {
        job: { name: 'job', schedule: yearly(server, HOUR), target: { action } },
      })
    ).userErrors
  const refusal = (path, message) => [
    {
      code: 'INVALID_INPUT',
      field: ['input', 'job', 'target', 'action', ...path],
      message: expect.stringMatching(message),
    },
  ]
  expect(await refusalOf({ name: 'mial' })).toEqual(refusal(['name'], /mial/))
  expect(await refusalOf({ name: 'mail', input: { to: 'me' } })).toEqual(refusal(['input', 'to'], /email/))
  expect(await refusalOf({ name: 'mail' })).toEqual(refusal(['input', 'to'], /expected string/))
  expect(await refusalOf({ name: 'parse', input: 'a schema may throw' })).toEqual(refusal(['input'], /JSON/))
  expect((await server.query('{ cronJobs { totalCount } }')).cronJobs.totalCount).toBe(0)

  const [outgrown, orphan] = [await jobFor(server, 'mail', { to: 'me@example.com' }), await jobFor(server, 'old')]
  const patch = { target: { action: { name: 'mail', input: { to: 1 } } } }
  const updating = await server.attempt('updateCronJob', { id: outgrown.id, expectedVersion: 1, patch })
  expect(codesOf(updating)).toEqual(['INVALID_INPUT'])

  await server.restart({ actions: [mail({ to: z.email(), subject: z.string() })] })
  await server.advance(HOUR)
  const onlyFireOf = async ({ id }) => finished(server, await until(async () => (await server.fires(id))[0]))
  expect(await onlyFireOf(outgrown)).toMatchObject({
    delivery: { status: 'SKIPPED' },
    result: {
      status: 'SKIPPED',
      source: 'SYSTEM',
      reason: 'INVALID_INPUT',
      summary: expect.stringContaining('subject'),
    },
  })
  expect((await onlyFireOf(orphan)).result).toMatchObject({ status: 'SKIPPED', reason: 'TARGET_UNAVAILABLE' })
  expect(run).not.toHaveBeenCalled()
})

test('a throw is tried again, under the same deliveryId, only if the action is safe to repeat', async () => {
  const calls = { safe: [], unsafe: [] }
  const failing = (name) =>
    defineAction({
      name,
      safeToRepeat: name === 'safe',
      run(_, { deliveryId }) {
        if (calls[name].push(deliveryId) < 4) throw new Error('the disk is full')
      },
    })
  const server = await startServer({ actions: [failing('safe'), failing('unsafe')] })
  const failure = { status: 'FAILED', reason: 'TARGET_ERROR', summary: expect.stringContaining('the disk is full') }
  const unsafe = await finishNext(server, await jobFor(server, 'unsafe'))
  expect(unsafe).toMatchObject({ result: failure, delivery: { status: 'FAILED', attempts: 1 } })

  const safe = await finishNext(server, await jobFor(server, 'safe', null, { policy: { maxAttempts: 2 } }))
  expect(safe).toMatchObject({ result: failure, delivery: { attempts: 2 } })
  const retried = await finished(server, (await server.confirm('retryFire', { id: safe.id })).fire)
  expect(retried).toMatchObject({ result: { status: 'SUCCESS' }, delivery: { attempts: 2 } })
  expect(calls).toEqual({ unsafe: [unsafe.id], safe: Array(4).fill(safe.id) })
})

test('an action is aborted at its timeout and not repeated, even if it ignores the signal', async () => {
  const run = vi.fn(never)
  const server = await startServer({ actions: [{ name: 'hang', timeoutSeconds: 0.05, safeToRepeat: true, run }] })
  const fire = await finishNext(server, await jobFor(server, 'hang'))
  expect(fire.result).toMatchObject({ status: 'TIMEOUT', source: 'SYSTEM', reason: 'TIMEOUT' })
  expect(run.mock.calls.map(([, { signal }]) => signal.reason.name)).toEqual(['TimeoutError'])
})

test('a long action is heartbeated, is not judged as an agent is, and is aborted by a stop', async () => {
  const run = vi.fn(never)
  const server = await startServer({ actions: [defineAction({ name: 'long', timeoutSeconds: 86_400, run })] })
  const fire = await fireNext(server, await jobFor(server, 'long'))
  const [, { signal, progress }] = await until(() => run.mock.calls[0])
  await letPass(server, 6 * HOUR)
  const fiveHoursOn = server.inMs(-HOUR)
  progress('row 7')
  await eventually(async () => {
    const running = await server.fire(fire.id, 'status delivery { status } heartbeatAt progressNote')
    expect(running).toMatchObject({ status: 'RUNNING', delivery: { status: 'PENDING' }, progressNote: 'row 7' })
    expect(running.heartbeatAt > fiveHoursOn).toBe(true)
  })
  expect(signal.aborted).toBe(false)

  await server.confirm('stopFire', { id: fire.id })
  await until(() => signal.aborted)
  expect((await server.fire(fire.id)).result).toMatchObject({ status: 'UNKNOWN', reason: 'CANCELLED' })
})

test('hundreds of hanging actions, and ones that throw anything, harm no other', async () => {
  const hang = vi.fn(never)
  const thrown = [undefined, 'text', { code: 7 }, Object.create(null), new Error('\0\ud800')]
  const server = await startServer({
    actions: [
      defineAction({ name: 'hang', timeoutSeconds: 3600, run: hang }),
      defineAction({ name: 'throw', input: z.number(), run: (index) => Promise.reject(thrown[index]) }),
      defineAction({ name: 'fine', run: () => 'ok' }),
    ],
  })
  const job = { name: 'job', schedule: yearly(server, HOUR), target: { action: { name: 'hang' } } }
  await server.mutate('createCronJobs', { jobs: Array(300).fill(job) })
  await server.advance(HOUR)
  await until(() => hang.mock.calls.length > 0)
  for (const index of thrown.keys()) {
    const fire = await finished(server, await runNow(server, await jobFor(server, 'throw', index)))
    expect(fire.result).toMatchObject({ status: 'FAILED', reason: 'TARGET_ERROR' })
  }
  expect((await finishNext(server, await jobFor(server, 'fine'))).result.output).toBe('ok')
})
