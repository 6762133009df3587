import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { defineAction } from '../../../src/index.ts'
import { startRunner } from '../../../src/runner/index.ts'
import { stoppedAfterTest } from '../../client/support.ts'
import { MINUTE, until } from '../../support/api.ts'
import { scratchDirectory } from '../../support/database.ts'
import { createJobs, startStatusReceiver, webhook } from '../../support/jobs.ts'
import { findNewerProgram } from '../../support/programs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, finishedRun, newAgent, runNow, saveWorkflow, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { signIn } from '../../support/tenants.ts'

const python = findNewerProgram('../otlp/bin/python')

afterEach(() => vi.unstubAllEnvs())

function setOtel(variables) {
  for (const [name, value] of Object.entries({ BSP_SCHEDULE_DELAY: '20', ...variables }))
    vi.stubEnv(`OTEL_${name}`, value)
}

async function startCollector() {
  const child = spawn(python, ['test/api/traces/collector.py'], { stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => void child.kill())
  const lines = createInterface(child.stdout)
  const [port] = await once(lines, 'line')
  const spans = []
  lines.on('line', (line) => spans.push(JSON.parse(line)))
  return { url: `http://127.0.0.1:${port}`, spans }
}

/** Each span of the fire's trace as its path from the root, with its header and its error. */
function treeOf(spans, { id }) {
  const { traceId } = spans.find(({ attributes }) => attributes['cronfire.fire.id'] === id)
  const trace = spans.filter((span) => span.traceId === traceId)
  function pathOf({ name, parentId, attributes, start, end }) {
    const own = [name, attributes['cronfire.try.number']].join(' ').trim()
    if (!parentId) return own
    const parent = trace.find(({ spanId }) => spanId === parentId)
    // Moments are read from a node's estimate of the database's clock.
    expect(Math.min(start - parent.start, parent.end - end), own).toBeGreaterThan(-1000)
    return `${pathOf(parent)} > ${own}`
  }
  const tree = Object.fromEntries(trace.map((span) => [pathOf(span), [`00-${traceId}-${span.spanId}-01`, span.error]]))
  expect(Object.keys(tree)).toHaveLength(trace.length)
  return tree
}

test.skipIf(!python)(
  'a run is one trace across a restart, whose tries every target can continue',
  { tags: 'long' },
  async () => {
    const { url, spans } = await startCollector()
    setOtel({
      EXPORTER_OTLP_ENDPOINT: url,
      EXPORTER_OTLP_HEADERS: 'api-key=k',
      EXPORTER_OTLP_COMPRESSION: 'gzip',
      RESOURCE_ATTRIBUTES: 'team=ops',
    })
    const toAction = []
    const server = await startServer({
      actions: [defineAction({ name: 'note', run: (_, { traceparent }) => toAction.push(traceparent) && 'SECRET' })],
    })
    const hook = await startReceiver(
      (_, response) =>
        void response.writeHead(hook.requests.length > 1 ? 200 : 500, { 'retry-after': '60' }).end('SECRET'),
    )
    const agent = await newAgent(server)
    const workflowId = await saveWorkflow(server, {
      post: webhook(`${hook.url}/SECRET`, { payload: 'SECRET', headers: [{ name: 'key', value: 'SECRET' }] }),
      act: { action: { name: 'note' } },
      say: { message: { conversationId: 'room', text: 'SECRET' } },
      ask: { agent: { agentId: agent.id, message: 'SECRET' } },
      never: { action: { name: 'note' } },
    })
    const target = { workflow: { workflowId, input: 'SECRET' } }
    const fire = await runNow(
      server,
      await server.createJob({
        name: 'etl',
        schedule: yearly(server, 1e9),
        target,
        policy: { maxAttempts: 2, retryDelaySeconds: 60 },
      }),
    )
    await until(() => spans.length === 1)
    await server.restart()

    const claims = []
    for (const _ of [1, 2]) {
      const claim = await until(async () => {
        await server.advance(MINUTE / 2)
        return (await agent.mutate('claimFires', agent.worker, 'claims { claimToken traceparent }')).claims[0]
      })
      claims.push(claim.traceparent)
      await agent.report(claim, 'FAILED', { summary: 'SECRET', output: 'SECRET' })
    }
    await finishedRun(server, fire)
    await until(() => spans.length >= 11)

    const [any, failed] = [expect.any(String), 'its worker reported FAILED']
    expect(treeOf(spans, fire)).toEqual({
      'fire etl': [any, expect.stringContaining('step ask')],
      'fire etl > step post': [any, null],
      'fire etl > step post > try 1': [hook.requests[0].headers.traceparent, expect.stringContaining('500')],
      'fire etl > step post > try 2': [hook.requests[1].headers.traceparent, null],
      'fire etl > step act': [any, null],
      'fire etl > step act > try 1': [toAction[0], null],
      'fire etl > step say': [any, null],
      'fire etl > step ask': [any, failed],
      'fire etl > step ask > try 1': [claims[0], failed],
      'fire etl > step ask > try 2': [claims[1], failed],
      'fire etl > step never': [any, null],
    })
    expect(spans[0]).toMatchObject({ key: 'k', resource: { 'service.name': 'cronfire', team: 'ops' } })

    const tenant = await signIn(server, 'SECRET')
    const theirs = await runNow(tenant, await tenant.createJob({ name: 'SECRET' }))
    await until(() => spans.at(-1).attributes['cronfire.tenant.id'])
    expect(treeOf(spans, theirs)).toEqual({ fire: [any, null] })
    expect(JSON.stringify(spans)).not.toContain('SECRET')
  },
)

test.skipIf(!python)('the try of a command or a callback lasts until its result', { tags: 'long' }, async () => {
  const { url, spans } = await startCollector()
  setOtel({ EXPORTER_OTLP_ENDPOINT: url })
  const server = await startServer()
  const runner = await server.principal('AGENT')
  stoppedAfterTest(startRunner({ url: server.url, token: runner.token, stateDirectory: scratchDirectory() }))
  const command = { agentId: runner.id, command: 'printf %s "$TRACEPARENT"; echo SECRET >&2; exit 3' }
  const ran = await finished(server, await runNow(server, await server.createJob({ target: { command } })))

  const hook = await startReceiver((_, response) => void response.writeHead(202).end())
  const called = await runNow(server, await server.createJob({ target: webhook(hook.url, { callback: true }) }))
  await until(async () => (await server.fire(called.id)).delivery.status === 'DELIVERED')
  const { headers } = hook.requests[0]
  await fetch(`${headers['cronfire-callback-url']}/fail`, { method: 'POST', body: 'SECRET' })

  await until(() => spans.length === 4)
  expect(treeOf(spans, ran)['fire job > try 1']).toEqual([ran.result.output.stdout, expect.stringContaining('3')])
  expect(treeOf(spans, called)['fire job > try 1']).toEqual([headers.traceparent, expect.any(String)])
  expect(JSON.stringify(spans)).not.toContain('SECRET')
})

test('a sampler keeps or drops whole traces, as their headers say, and a stop sends what is queued', async () => {
  const [collector, hook] = [await startReceiver(), await startReceiver()]
  setOtel({
    EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/spans`,
    EXPORTER_OTLP_PROTOCOL: 'http/json',
    TRACES_SAMPLER: 'parentbased_traceidratio',
    TRACES_SAMPLER_ARG: '0.5',
    BSP_SCHEDULE_DELAY: '600000',
  })
  const server = await startServer({ drainSeconds: 20 })
  await createJobs(server, Array(40).fill({ schedule: yearly(server), target: webhook(hook.url) }))
  await server.advance(MINUTE)
  await until(() => hook.requests.length === 40)
  await server.stop()

  const headers = hook.requests.map(({ headers }) => headers.traceparent.split('-'))
  expect(new Set(headers.map(([, , , flags]) => flags))).toEqual(new Set(['00', '01']))
  const sampled = headers.filter(([, , , flags]) => flags === '01').map(([, traceId]) => traceId)
  const spans = collector.requests.flatMap(({ body }) => body.resourceSpans[0].scopeSpans[0].spans)
  expect(spans.map(({ traceId }) => traceId).sort()).toEqual([...sampled, ...sampled].sort())
})

test('a collector that never answers holds up neither a fire nor a stop, and a header of the user’s own wins', {
  tags: 'long',
}, async () => {
  const sockets = []
  const silent = createServer((socket) => sockets.push(socket.on('error', () => {})))
  await once(silent.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    silent.close()
  })
  const forever = { EXPORTER_OTLP_TIMEOUT: '600000', BSP_EXPORT_TIMEOUT: '600000' }
  setOtel({ EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${silent.address().port}`, ...forever })
  const [server, hook] = [await startServer(), await startReceiver()]
  const job = await server.createJob({
    target: webhook(hook.url, { headers: [{ name: 'TraceParent', value: 'mine' }] }),
  })
  for (const _ of [1, 2]) {
    expect((await finished(server, await runNow(server, job))).result.status).toBe('SUCCESS')
    await until(() => sockets.length === 1)
  }
  expect(hook.requests[0].headers.traceparent).toBe('mine')
  await server.stop()
})

test('a collector that refuses spans is logged', async () => {
  setOtel({
    EXPORTER_OTLP_TRACES_ENDPOINT: `${(await startStatusReceiver()).url}/401`,
    EXPORTER_OTLP_PROTOCOL: 'http/json',
  })
  const server = await startServer()
  await runNow(server, await server.createJob())
  await until(() =>
    server.logs.some(({ msg, error }) => msg.includes('Spans are being lost') && /Unauthorized/.test(error)),
  )
})
