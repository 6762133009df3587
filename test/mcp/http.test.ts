import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect, onTestFinished, test } from 'vitest'
import { startServer } from '../support/server.ts'
import { signIn } from '../support/tenants.ts'

const job = {
  name: 'digest',
  schedule: { cron: { expression: '0 9 1 1 *' } },
  target: { agent: { message: 'Write the digest' } },
}

/** Its requests go to the servers in turn. The client checks each result against the tool's output schema. */
async function connect(servers, token, mode = 'auto') {
  let turn = 0
  const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } })
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', servers[0].url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
      fetch: (_, init) => fetch(`${servers[turn++ % servers.length].url}/mcp`, init),
    }),
  )
  onTestFinished(() => mcp.close())
  const { tools } = await mcp.listTools()
  async function call(name, args = {}) {
    const { isError, content, structuredContent } = await mcp.callTool({ name, arguments: args })
    if (isError) throw new Error(content[0].text)
    expect(structuredContent).toEqual(JSON.parse(content[0].text))
    return structuredContent
  }
  return { mcp, tools, call }
}

const LIST = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'

const post = (server, token, body = LIST, headers = {}) =>
  fetch(`${server.url}/mcp`, {
    method: 'POST',
    body,
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
  })

test.each([
  ['auto', '2026-07-28'],
  ['legacy', '2025-11-25'],
])('a client in the mode %s speaks %s, and needs no state on the server', async (mode, revision) => {
  const server = await startServer()
  const agent = await server.principal('AGENT')
  const { mcp, tools, call } = await connect([server], agent.token, mode)
  expect(mcp.getNegotiatedProtocolVersion()).toBe(revision)
  expect(tools.filter(({ outputSchema }) => !outputSchema?.required?.length)).toEqual([])

  await call('preview_schedule', { schedule: job.schedule })
  expect((await call('create_job', { ...job, dryRun: true })).cronJob).toBeNull()
  const { cronJob } = await call('create_job', job)
  expect(cronJob.target.agent.id).toBe(agent.id)
  await server.restart()
  const { cronJobId: id } = await call('update_job', {
    id: cronJob.id,
    expectedVersion: cronJob.version,
    patch: { name: 'new' },
  })
  const { version } = (await call('set_enabled', { id, enabled: false })).cronJob
  for (const tool of ['run_now', 'cancel_job'])
    expect((await call(tool, { id, expectedVersion: version })).confirmation.status).toBe('PENDING')
  expect((await call('list_jobs')).cronJobs).toMatchObject([{ id, name: 'new' }])
  await expect(call('get_job', { id: `job_${'0'.repeat(26)}` })).rejects.toThrow('NOT_FOUND')
})

test('get_job gives the last 20 fires, newest first', async () => {
  const server = await startServer()
  const { call } = await connect([server], (await server.principal('AGENT')).token)
  const { cronJob } = await call('create_job', { ...job, target: { message: { conversationId: 'c', text: 't' } } })
  const ids = []
  while (ids.length < 21)
    ids.unshift((await server.confirm('runCronJobNow', { id: cronJob.id, expectedVersion: cronJob.version })).fire.id)
  expect((await call('get_job', { id: cronJob.id })).fires.map(({ id }) => id)).toEqual(ids.slice(0, 20))
  expect((await call('list_fires', { first: 30 })).fires).toHaveLength(21)
})

test("a tenant's model that names no agent gets the shared one, or is told the choice", async () => {
  const server = await startServer()
  const share = async (name) =>
    (await server.mutate('createPrincipal', { name, role: 'AGENT', shared: true }, 'principal { id }')).principal.id
  const [model, own] = [await signIn(server, 'one', 'AGENT'), await server.principal('AGENT')]
  const agentOf = async ({ token }) =>
    (await (await connect([server], token)).call('create_job', job)).cronJob.target.agent.id
  expect(await agentOf(model)).toBe(model.id)
  const pool = await share('pool')
  expect([await agentOf(model), await agentOf(own)]).toEqual([pool, own.id])
  await expect(share('other').then(() => agentOf(model))).rejects.toThrow(`pool (${pool})`)
})

test('it refuses what /graphql refuses, and people, and unlisted origins', async () => {
  const server = await startServer({ corsOrigins: 'https://app.example' })
  const { token } = await server.principal('AGENT')
  const statusOf = async (...args) => (await post(server, ...args)).status
  const unknown = await post(server, 'cf_unknown')
  expect([unknown.status, unknown.headers.get('www-authenticate')]).toEqual([401, 'Bearer'])
  expect(await statusOf(server.token)).toBe(403)
  expect(await statusOf(token, LIST, { 'cronfire-tenant': 'one' })).toBe(403)
  expect(await statusOf(token, LIST, { origin: 'https://other.example' })).toBe(403)
  const listed = await post(server, token, LIST, { origin: 'https://app.example' })
  expect([listed.status, listed.headers.get('access-control-allow-origin')]).toEqual([200, 'https://app.example'])
  for (const body of ['', '{', `[${LIST}]`, Buffer.from([0xff])]) expect(await statusOf(token, body)).toBe(400)
  for (const body of ['['.repeat(300), ' '.repeat(9 * 2 ** 20)]) expect(await statusOf(token, body)).toBe(413)
  expect((await fetch(`${server.url}/mcp`)).status).toBe(405)

  await server.restart({ requestsPerSecond: 1 })
  expect(await Promise.all(Array.from({ length: 30 }, () => statusOf(token)))).toContain(429)
})

test('a payload keeps its digits, and a request to listen is not held open', async () => {
  const server = await startServer()
  const { token } = await server.principal('AGENT')
  const payload = '"payload":{"id":1234567890123456789,"price":1.10}'
  const input = `{"name":"n","schedule":{"interval":{"everySeconds":60.0}},"target":{"agent":{"message":"m",${payload}}}}`
  const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"create_job","arguments":${input}}}`
  const { result } = JSON.parse(/^data: (.+)/m.exec(await (await post(server, token, call)).text())[1])
  expect(result.content[0].text).toContain(payload)
  const { mcp } = await connect([server], token)
  await expect(mcp.listen({ toolsListChanged: true })).rejects.toThrow('limit')
})
