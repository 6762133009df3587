import { once } from 'node:events'
import { describe, expect, it, vi } from 'vitest'
import { startAgent } from '../../src/client/index.ts'
import { until } from '../support/api.ts'
import { startReceiver } from '../support/receiver.ts'
import { QUICK_HEARTBEATS, serverWithAgent, stoppedAfterTest } from './support.ts'

const start = (access, handler, options = {}) =>
  stoppedAfterTest(startAgent({ ...access, handler, onError() {}, ...options }))

/** A handler whose runs stay open until the test finishes them, or they are aborted. */
function heldHandler() {
  const runs = []
  const handler = (run) =>
    new Promise((finish) => {
      runs.push({ ...run, finish })
      run.signal.addEventListener('abort', () => finish({ status: 'PARTIAL', summary: run.signal.reason.message }))
    })
  return { runs, handler }
}

describe('the agent runtime', () => {
  it('hands the handler its message, payload and previous result, and reports what it returns', async () => {
    const { access, agentJob, runNow, awaitField } = await serverWithAgent()
    start(access, ({ message, payload, previousResult }) => ({
      status: 'SUCCESS',
      summary: message,
      output: (previousResult?.output ?? 0) + payload.step,
    }))
    const job = await agentJob({ payload: { step: 5 } })
    const expected = { status: 'SUCCESS', source: 'AGENT', summary: 'work' }
    expect(await awaitField(await runNow(job), 'result')).toMatchObject({ ...expected, output: 5 })
    expect(await awaitField(await runNow(job), 'result')).toMatchObject({ ...expected, output: 10 })
  })

  it('gives every way for a handler to end a result', async () => {
    const { access, fireAgentJob, awaitField } = await serverWithAgent()
    const deep = JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`)
    const success = (more) => [() => ({ status: 'SUCCESS', ...more }), { status: 'SUCCESS' }]
    const cases = [
      [() => Promise.reject(new Error('no \0 luck')), { status: 'FAILED', summary: 'no \uFFFD luck' }],
      [() => Promise.reject(Object.create(null)), { status: 'FAILED' }],
      [() => {}, { status: 'UNKNOWN', source: 'RUNTIME_FALLBACK' }],
      [() => 'done', { status: 'FAILED', output: 'done' }],
      success({ summary: '😀'.repeat(10_000), output: '\x01'.repeat(5e6) }),
      success({ summary: '', output: { 'a\0': '\ud83d', big: 1n } }),
      success({ output: 'x'.repeat(256 * 1024 - 2) }),
      success({ output: deep }),
    ]
    start(access, ({ payload }) => cases[payload.index][0]())
    for (const [index, [, expected]] of cases.entries()) {
      expect(await awaitField(await fireAgentJob({ payload: { index } }), 'result')).toMatchObject(expected)
    }
  })

  it('keeps the status and summary when a proxy refuses the output', async () => {
    const { agent, access, fireAgentJob, awaitField } = await serverWithAgent()
    const proxy = await startReceiver(async ({ raw, body }, response) => {
      if (raw.length > 10_000) return void response.writeHead(413).end()
      response.end(JSON.stringify(await agent.raw(body.query, body.variables).catch(() => null)))
    })
    start({ ...access, url: proxy.url }, () => ({ status: 'SUCCESS', summary: 'Done.', output: 'x'.repeat(20_000) }))
    const result = await awaitField(await fireAgentJob(), 'result')
    expect(result).toMatchObject({ status: 'SUCCESS', summary: expect.stringMatching(/^Done\. .*HTTP 413/) })
  })

  it.each([
    ['a reply is lost', 0, ['recordRunResults', 'recordRunResults']],
    ['a proxy refuses them together', 413, ['recordRunResults', ...Array(3).fill('recordRunResult')]],
  ])('reports results that end together in one request, and all are stored when %s', async (_, status, expected) => {
    const { server, agent, access, fireAgentJob } = await serverWithAgent()
    const fires = [await fireAgentJob(), await fireAgentJob(), await fireAgentJob()]
    const reports = []
    const proxy = await startReceiver(async ({ body }, response) => {
      const [report] = /recordRunResults?/.exec(body.query) ?? []
      const isFirst = report && reports.push(report) === 1
      if (isFirst && status) return void response.writeHead(status).end()
      const reply = await agent.raw(body.query, body.variables).catch(() => null)
      if (isFirst) response.destroy()
      else response.end(JSON.stringify(reply))
    })
    const onResult = vi.fn()
    start({ ...access, url: proxy.url }, ({ fire }) => ({ status: 'SUCCESS', output: fire.id }), { onResult })
    await until(() => onResult.mock.calls.length === 3)
    expect(reports).toEqual(expected)
    for (const { id } of fires)
      expect(await server.fire(id)).toMatchObject({ result: { output: id }, lateResult: null })
  })

  it('claims no more than its concurrency, and only its labels', async () => {
    const { server, access, fireAgentJob } = await serverWithAgent()
    const other = await fireAgentJob()
    const fires = []
    for (let count = 0; count < 3; count++) fires.push(await fireAgentJob({ labels: ['mine'] }))
    const { runs, handler } = heldHandler()
    start(access, handler, { concurrency: 2, labels: ['mine'] })

    await until(() => runs.length >= 2)
    expect((await server.fire(fires[2].id)).status).toBe('PENDING')
    runs[0].finish({ status: 'SUCCESS' })
    await until(() => runs.length === 3)
    expect(runs.map((run) => run.fire.id)).toEqual(fires.map((fire) => fire.id))
    expect((await server.fire(other.id)).status).toBe('PENDING')
  })

  it('heartbeats by itself, and reports progress only when the handler did', async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const { runs, handler } = heldHandler()
    start(access, handler)
    const fire = await fireAgentJob({ policy: QUICK_HEARTBEATS })
    const nextBeat = async () => {
      const before = await awaitField(fire, 'heartbeatAt', 'heartbeatAt')
      return until(async () => {
        const now = await server.fire(fire.id, 'heartbeatAt progressAt')
        return now.heartbeatAt > before && now
      })
    }

    expect((await nextBeat()).progressAt).toBeNull()
    runs[0].progress(`half\0${'x'.repeat(5000)}`)
    expect(await awaitField(fire, 'progressNote', 'progressNote')).toMatch(/^half\uFFFDx+…$/)
    const { progressAt } = await server.fire(fire.id, 'progressAt')
    expect(progressAt).not.toBeNull()
    expect((await nextBeat()).progressAt).toBe(progressAt)
  })

  it('aborts a run that a person stops, and its result is kept as late', async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const { runs, handler } = heldHandler()
    const onError = vi.fn()
    const agent = start(access, handler, { onError })
    const fire = await fireAgentJob({ policy: QUICK_HEARTBEATS })
    await until(() => runs.length === 1)
    await server.confirm('stopFire', { id: fire.id })
    expect((await awaitField(fire, 'lateResult')).summary).toContain('CANCELLED')
    await agent.stop({ graceSeconds: 0 })
    expect(onError).not.toHaveBeenCalled()
  })

  it('aborts a run that has stopped making progress', async () => {
    const { access, fireAgentJob, awaitField } = await serverWithAgent()
    start(access, async ({ progress, signal }) => {
      progress()
      await once(signal, 'abort')
      signal.throwIfAborted()
    })
    const fire = await fireAgentJob({ policy: { ...QUICK_HEARTBEATS, inactivityTimeoutSeconds: 1 } })
    expect(await awaitField(fire, 'result')).toMatchObject({
      status: 'FAILED',
      summary: expect.stringMatching(/progress/),
    })
  })

  it('holds a result while the server is down, and claims again once it is back', async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const { runs, handler } = heldHandler()
    const onError = vi.fn()
    // With no place free there is no poll, so the first error is the report's.
    start(access, handler, { onError, concurrency: 1 })
    const fire = await fireAgentJob()
    await until(() => runs.length === 1)

    await server.stop()
    runs[0].finish({ status: 'SUCCESS', output: 'kept' })
    await until(() => onError.mock.calls.length > 0)
    await server.restart()
    expect(await awaitField(fire, 'result')).toMatchObject({ status: 'SUCCESS', output: 'kept' })

    await server.restart()
    await fireAgentJob()
    await until(() => runs.length === 2)
  })

  it('waits for a server that is not up yet, and can be stopped meanwhile', async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const fire = await fireAgentJob()
    await server.stop()
    const onError = vi.fn()
    const [patient, impatient] = [1, 2].map(() => start(access, () => ({ status: 'SUCCESS' }), { onError }))
    await until(() => onError.mock.calls.length === 2)
    await impatient.stop()
    await impatient.done
    await server.restart()
    expect((await awaitField(fire, 'result')).status).toBe('SUCCESS')
    await patient.stop({ graceSeconds: 0 })
  })

  it('on stop, lets open runs finish and hands back what the open poll still brings', async () => {
    const { server, access, fireAgentJob } = await serverWithAgent()
    const { runs, handler } = heldHandler()
    const agent = start(access, handler, { waitSeconds: 25 })
    await fireAgentJob()
    await until(() => runs.length === 1)
    const stopped = agent.stop()
    const handedBack = await fireAgentJob()
    await until(async () => {
      const { status, startedAt } = await server.fire(handedBack.id)
      return status === 'RUNNING' && !startedAt
    })

    for (const run of runs) run.finish({ status: 'SUCCESS' })
    await stopped
    expect([runs.length, (await server.fire(runs[0].fire.id)).result.status]).toEqual([1, 'SUCCESS'])
    const next = start(access, handler, { waitSeconds: 1 })
    expect(await until(() => runs[1])).toMatchObject({ fire: { id: handedBack.id }, attempt: 1 })
    runs[1].finish({ status: 'SUCCESS' })
    await next.stop({ graceSeconds: 0 })
  })

  it('aborts the runs that outlast the grace, and reports what they return', async () => {
    const { server, access, fireAgentJob } = await serverWithAgent()
    const { runs, handler } = heldHandler()
    const agent = start(access, handler)
    const fire = await fireAgentJob()
    await until(() => runs.length === 1)
    await agent.stop({ graceSeconds: 0 })
    expect((await server.fire(fire.id)).result).toMatchObject({ status: 'PARTIAL', summary: 'The agent is stopping.' })
  })

  it('ends with the cause when it is no agent, or is revoked', async () => {
    const { server, agent, access } = await serverWithAgent()
    await expect(start({ ...access, token: server.token }, () => {}).done).rejects.toThrow('Only an agent can claim')
    const revoked = expect(start(access, () => {}, { waitSeconds: 1 }).done).rejects.toMatchObject({
      code: 'UNAUTHENTICATED',
    })
    await server.mutate('revokePrincipal', { id: agent.id })
    await revoked
  })

  it('refuses options that cannot work', () => {
    const access = { url: 'http://127.0.0.1:1', token: 't' }
    expect(() => startAgent(access)).toThrow('The handler must be a function')
    expect(() => startAgent({ ...access, handler() {}, concurrency: 0 })).toThrow('The concurrency must be')
  })
})
