import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { eventually, HOUR, until } from '../../support/api.ts'
import { newAgent } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { scrape } from '../operations/support.ts'
import {
  ask,
  connect,
  createHeavyJobs,
  DENSE,
  hourly,
  INTROSPECTION,
  MiB,
  PAYLOAD,
  post,
  repeat,
  TRANSPORTS,
  times,
} from './support.ts'

const containing = (words) => expect.stringContaining(words)

test(
  'what users really bring passes on every transport',
  { tags: 'long' },
  async () => {
    const server = await startServer()
    const job = (n) => `{ name: "job ${n}", dedupeKey: "key-${n}", labels: ["a", "b"], policy: { maxAttempts: 3 },
    schedule: { cron: { expression: "0 0 1 1 *", timezone: "UTC" } },
    target: { webhook: { url: "http://127.0.0.1:1/${n}", headers: [{ name: "x-n", value: "${n}" }],
      payload: { n: ${n}, tags: [1, 2, 3], text: "${'x'.repeat(7000)}" } } } }`
    const selection = '{ cronJobs { id name nextFireAt } userErrors { code } }'
    const jobs = times(1000, () => hourly({ message: { conversationId: 'c', text: 'x'.repeat(8000) } }))
    const operations = [
      { query: `mutation { createCronJobs(input: { dryRun: true, jobs: [${repeat(1000, job)}] }) ${selection} }` },
      {
        query: `mutation($jobs: [CronJobInput!]!) { createCronJobs(input: { dryRun: true, jobs: $jobs }) ${selection} }`,
        variables: { jobs },
      },
      { query: `{ ${repeat(1000, (n) => `a${n}: cronJobByKey(dedupeKey: "key-${n}") { id name }`)} }` },
    ]
    for (const transport of TRANSPORTS) {
      for (const operation of operations) {
        const { data, message } = await ask(transport, server, operation)
        expect([message, data?.createCronJobs?.userErrors ?? []]).toEqual([undefined, []])
      }
      expect((await ask(transport, server, { query: INTROSPECTION }, '')).data.__schema.types.length).toBeGreaterThan(
        100,
      )
    }
  },
  120_000,
)

test('without a valid token far less is taken, and the refusal names the token', async () => {
  const server = await startServer()
  const large = { query: '{ __typename }', variables: { v: 'x'.repeat(MiB) } }
  const aliased = { query: `{ ${repeat(21, (n) => `a${n}: __typename`)} }` }
  for (const transport of TRANSPORTS) {
    expect(await ask(transport, server, large, '')).toMatchObject({
      code: transport === 'WebSocket' ? 1009 : 'UNAUTHENTICATED',
      message: expect.stringMatching(/valid token.*32 KiB/),
    })
    expect(await ask(transport, server, aliased, '')).toMatchObject({
      code: 'UNAUTHENTICATED',
      message: containing('20 aliases'),
    })
    for (const operation of [large, aliased]) expect((await ask(transport, server, operation)).data).toBeDefined()
  }

  const { socket, next } = await connect(server, '')
  socket.send('x'.repeat(MiB), { fin: false })
  expect(await next()).toMatchObject({ code: 1009 })
  const undeclared = Readable.from(times(9, () => Buffer.alloc(MiB, ' ')))
  expect((await post(server, undeclared, { duplex: 'half' })).status).toBe(413)
})

test(
  'a response is bounded by what it weighs, however cheap its query looks',
  { tags: 'long' },
  async () => {
    const server = await startServer()
    await createHeavyJobs(server, 25)
    const page = (selection) => `cronJobs(first: 25) { nodes { ${selection} } }`
    const manyTimes = (count) => repeat(count, (n) => `a${n}: ${PAYLOAD}`)
    const { id } = (await server.query(`{ ${page('id')} }`)).cronJobs.nodes[0]
    for (const transport of TRANSPORTS) {
      const answer = (query) => ask(transport, server, { query })
      expect((await answer(`{ ${page(PAYLOAD)} }`)).data.cronJobs.nodes).toHaveLength(25)
      expect(await answer(`{ ${page(manyTimes(500))} }`)).toMatchObject({
        code: 'RESPONSE_TOO_LARGE',
        message: containing('32 MiB'),
      })
      expect(
        await answer(`mutation { duplicateCronJob(input: { id: "${id}" }) { cronJob { ${manyTimes(500)} } } }`),
      ).toMatchObject({
        code: 'RESPONSE_TOO_LARGE',
        message: containing('The mutation ran'),
      })
    }
    expect(await ask('HTTP', server, { query: `{ ${repeat(40, (n) => `a${n}: ${page('id')}`)} }` })).toMatchObject({
      code: 'RESPONSE_TOO_LARGE',
      message: containing('96 MiB of stored data'),
    })
    const subscription = server.subscribe(
      `subscription { cronJobChanged(after: "e0") { cronJob { ${manyTimes(500)} } } }`,
    )
    await eventually(() =>
      expect(subscription).toMatchObject({ ended: true, errors: [{ extensions: { code: 'RESPONSE_TOO_LARGE' } }] }),
    )
    await eventually(async () =>
      expect(await scrape(server)).toMatchObject({
        cronfire_request_memory_bytes: 0,
        'cronfire_refusals_total{code="RESPONSE_TOO_LARGE"}': 8,
      }),
    )
  },
  120_000,
)

test(
  'claims whose previous results are too heavy for one response come in turns, and none is lost',
  { tags: 'long' },
  async () => {
    const server = await startServer()
    const agent = await newAgent(server)
    const jobs = await Promise.all(times(12, () => server.createJob({ target: agent.target })))
    await server.advance(HOUR)
    await until(async () => (await server.sql('SELECT FROM "Task"')).length === jobs.length)
    for (const { claimToken } of await agent.claim({ limit: 100 }))
      await agent.mutate('recordRunResult', { claimToken, status: 'SUCCESS', output: DENSE })
    await server.advance(HOUR)
    await until(async () => (await server.sql('SELECT FROM "Task"')).length === jobs.length)

    const turns = [await agent.claim({ limit: 100 }), await agent.claim({ limit: 100 })]
    expect(turns.map((claims) => claims.length)).toEqual([8, 4])
    expect(turns.flat().map(({ previousResult }) => previousResult.output.length)).toEqual(
      times(12, () => DENSE.length),
    )
  },
  120_000,
)
