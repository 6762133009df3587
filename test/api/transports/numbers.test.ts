import { expect, test } from 'vitest'
import { createClient, ExactNumber, startAgent } from '../../../src/client/index.ts'
import { stringifyJson } from '../../../src/json.ts'
import { serverWithAgent, stoppedAfterTest } from '../../client/support.ts'
import { until } from '../../support/api.ts'
import { startServer } from '../../support/server.ts'
import { connect, post } from '../limits/support.ts'

const NUMBERS = '[1234567890123456789,1.10,5.0,-0,1e400,0.1234567890123456789,7]'
const PAYLOAD = `{"ids":${NUMBERS}}`
const TARGET = 'target { ... on WebhookTarget { payload } }'
const CREATE = `mutation($job: CronJobInput!) { createCronJob(input: { job: $job }) { cronJob { ${TARGET} } } }`
const JOB = `{"job":{"name":"n","schedule":{"interval":{"everySeconds":3600.0}},"target":{"webhook":{"url":"http://127.0.0.1:1/","payload":${PAYLOAD}}}}}`
const inline = (payload) =>
  `{ createCronJob(input: { job: { name: "n", schedule: { interval: { everySeconds: 3600 } },
    target: { webhook: { url: "http://127.0.0.1:1/", payload: ${payload} } } } }) { cronJob { ${TARGET} } } }`
const bodyOf = (query, variables = '{}') => `{"query":${JSON.stringify(query)},"variables":${variables}}`

/** Each way to send an operation and its variables as text, giving the text of the answer. */
function transportsOf(server) {
  const headers = { authorization: `Bearer ${server.token}` }
  const textOf = async (response) => (await response).text()
  const form = (query, variables = '{}') => new URLSearchParams({ query, variables })
  return {
    GET: (...call) => textOf(fetch(`${server.url}/graphql?${form(...call)}`, { headers })),
    POST: (...call) => textOf(post(server, bodyOf(...call))),
    SSE: (...call) => textOf(post(server, bodyOf(...call), { accept: 'text/event-stream' })),
    form: (...call) => textOf(fetch(`${server.url}/graphql`, { method: 'POST', headers, body: form(...call) })),
    async WebSocket(...call) {
      const { socket, subscribe } = await connect(server)
      subscribe(1, bodyOf(...call))
      return new Promise((resolve) => socket.once('message', (data) => resolve(String(data))))
    },
  }
}

test('a JSON value keeps its digits on every transport, as a variable, a literal or a default', async () => {
  const { GET, ...writers } = transportsOf(await startServer())
  const calls = [
    [CREATE, JOB],
    [`mutation ${inline(`{ ids: ${NUMBERS} }`)}`],
    [`mutation($ids: JSON) ${inline('{ ids: $ids }')}`, `{"ids":${NUMBERS}}`],
    [`mutation($ids: JSON = ${NUMBERS}) ${inline('{ ids: $ids }')}`],
  ]
  for (const [name, send] of Object.entries(writers)) {
    for (const call of calls) expect(await send(...call), name).toContain(`"payload":${PAYLOAD}`)
    expect(await send(`mutation($id: JSON) ${inline('$id')}`, '{"id":1.0}'), name).toContain('"payload":1.0}')
  }
  // Often enough for the query to be compiled.
  const read = `query($first: Int) { cronJobs(last: $first) { nodes { ${TARGET} } } }`
  for (let run = 0; run < 12; run++)
    expect(await GET(read, '{"first":1.0}')).toContain(`[{"target":{"payload":${PAYLOAD}}}]`)
})

test('a whole number written as 5.0 is priced and refused like any other', async () => {
  const { POST } = transportsOf(await startServer())
  const pages = (inner) => `query($n: Int) { cronJobs(first: $n) { nodes { ${inner} } } }`
  const heavy = pages('fires(first: $n) { nodes { cronJob { fires(first: $n) { nodes { id } } } } }')
  expect(await POST(heavy, '{"n":100.0}')).toBe(await POST(heavy, '{"n":100}'))
  expect(await POST(heavy, '{"n":100.0}')).toContain('QUERY_TOO_COMPLEX')
  expect(await POST(pages('id'), '{"n":1.50}')).toContain('Int cannot represent non-integer value: 1.5')
  expect(await POST(CREATE, '{"job":1.0}')).toContain('to be an object')
})

test('events keep their digits over SSE, over WebSocket and in the client, also once compiled', async () => {
  const server = await startServer()
  const after = await server.eventCursor()
  for (let job = 0; job < 12; job++) await post(server, bodyOf(CREATE, JOB))
  const query = `subscription($after: String) { cronJobChanged(after: $after) { cursor cronJob { ${TARGET} } } }`
  const body = JSON.stringify({ query, variables: { after } })
  const hasAll = (text) => text.split('"payload"').length > 12
  const intact = (text) => text.split(`"payload":${PAYLOAD}`).length - 1

  let streamed = ''
  for await (const chunk of (await post(server, body, { accept: 'text/event-stream' })).body) {
    streamed += Buffer.from(chunk)
    if (hasAll(streamed) && streamed.endsWith('\n\n')) break
  }
  expect(intact(streamed)).toBe(12)

  let sent = ''
  const { socket, subscribe } = await connect(server)
  socket.on('message', (data) => (sent += data))
  subscribe(1, body)
  await until(() => hasAll(sent))
  expect(intact(sent)).toBe(12)

  const client = createClient({ url: server.url, token: server.token, keepNumberSpelling: true })
  const events = client.subscribe(query, { after })
  expect(intact(stringifyJson((await events.next()).value))).toBe(1)
  await events.return()
})

test('a handler gets plain numbers where they are exact, and its output keeps its digits', async () => {
  const { server, agent, access, runNow, awaitField } = await serverWithAgent()
  const admin = createClient({ url: server.url, token: server.token })
  const id = new ExactNumber('1234567890123456789')
  const target = { agent: { agentId: agent.id, message: 'work', payload: { id, price: new ExactNumber('1.10') } } }
  const { cronJob } = await admin.createCronJob({
    job: { name: 'n', schedule: { cron: { expression: '@yearly' } }, target },
  })
  const payloads = []
  const handler = ({ payload }) => {
    payloads.push(payload)
    return { status: 'SUCCESS', output: { id: payload.id } }
  }
  stoppedAfterTest(startAgent({ ...access, waitSeconds: 1, handler }))
  const fire = await runNow(cronJob)
  await awaitField(fire, 'result')
  expect(payloads).toStrictEqual([{ id, price: 1.1 }])
  expect((await admin.fire({ id: fire.id })).result.output).toStrictEqual({ id })
})

test('a body that is not UTF-8 is refused, not mended, and a byte order mark is no part of it', async () => {
  const server = await startServer()
  const body = bodyOf(`mutation ${inline('"café"')}`)
  expect(await (await post(server, Buffer.from(body, 'latin1'))).text()).toContain('not valid UTF-8')
  expect(await (await post(server, `\uFEFF${body}`)).text()).toContain('"payload":"café"')
})

test('variables that are no JSON are named as the cause, in a URL and in a form', async () => {
  const { GET, form } = transportsOf(await startServer())
  for (const send of [GET, form]) expect(await send('{ __typename }', '{n:1}')).toContain('variables is not valid JSON')
})
