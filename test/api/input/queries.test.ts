import { expect, test } from 'vitest'
import { until } from '../../support/api.ts'
import { startCleanServer } from '../../support/jobs.ts'
import { startServer } from '../../support/server.ts'

test('a bad argument of a query or subscription is an error with a code and the field', async () => {
  const server = await startCleanServer()
  const job = await server.createJob()
  const { endCursor } = (await server.query('{ cronJobs { pageInfo { endCursor } } }')).cronJobs.pageInfo
  const cases = [
    ['{ cronJobs(first: 101) { totalCount } }', 'INVALID_INPUT first'],
    ['{ cronJobs(last: -1) { totalCount } }', 'INVALID_INPUT last'],
    ['{ cronJobs(first: 1, last: 1) { totalCount } }', 'INVALID_INPUT last'],
    ['{ cronJobs(after: "nonsense") { totalCount } }', 'BAD_CURSOR after'],
    ['{ cronJobs(before: "") { totalCount } }', 'BAD_CURSOR before'],
    [`{ fires(after: "${endCursor}") { nodes { id } } }`, 'BAD_CURSOR after'],
    ['{ cronJobs(filter: { search: "a\\u0000" }) { totalCount } }', 'INVALID_INPUT filter.search'],
    ['{ cronJobs(filter: { agentId: "" }) { totalCount } }', 'INVALID_INPUT filter.agentId'],
    ['{ cronJobByKey(dedupeKey: "\\u0000") { id } }', 'INVALID_INPUT dedupeKey'],
    ['{ cronJob(id: "nonsense") { id } }', 'INVALID_INPUT id'],
    ['{ node(id: 7) { id } }', 'INVALID_INPUT id'],
    [`{ fire(id: "${job.id}") { id } }`, 'INVALID_INPUT id'],
    ['{ fires(filter: { cronJobId: "" }) { nodes { id } } }', 'INVALID_INPUT filter.cronJobId'],
    ['{ fires(filter: { since: "yesterday" }) { nodes { id } } }', 'INVALID_INPUT filter.since'],
    ['{ cronJobs { nodes { fires(filter: { since: "yesterday" }) { nodes { id } } } } }', 'INVALID_INPUT filter.since'],
    [
      '{ cronJobs { nodes { fires(filter: { cronJobId: "\\u0000" }) { nodes { id } } } } }',
      'INVALID_INPUT filter.cronJobId',
    ],
    ['{ cronJobs { nodes { fires(first: 101) { nodes { id } } } } }', 'INVALID_INPUT first'],
    ['{ cronJobs { nodes { statistics(since: "yesterday") { since } } } }', 'INVALID_INPUT since'],
    ['{ cronJobs { nodes { nextOccurrences(count: 1000000) } } }', 'INVALID_INPUT count'],
  ]
  const describe = (errors) => errors?.map(({ extensions }) => `${extensions?.code} ${extensions?.field?.join('.')}`)
  for (const [text, expected] of cases) expect.soft(describe((await server.raw(text)).errors), text).toEqual([expected])

  const unknown = `${job.id.slice(0, -10)}0000000000`
  expect(await server.job(unknown)).toBeNull()
  const subscription = server.subscribe(
    `subscription { cronJobChanged(cronJobIds: ["${job.id}", "${unknown}"]) { at } }`,
  )
  await until(() => subscription.ended)
  expect(describe(subscription.errors)).toEqual(['NOT_FOUND cronJobIds.1'])

  const unreadable = { '{ cronJobs {': 'GRAPHQL_PARSE_FAILED', '{ nothing }': 'GRAPHQL_VALIDATION_FAILED' }
  for (const [text, code] of Object.entries(unreadable)) {
    const socket = server.subscribe(text)
    await until(() => socket.ended)
    expect
      .soft([(await server.raw(text)).errors, socket.errors])
      .toMatchObject(Array(2).fill([{ extensions: { code } }]))
  }
})

test('a preview lists occurrences strictly after from, and names what is wrong with a schedule', async () => {
  const server = await startCleanServer()
  const preview = async (args) =>
    (await server.query(`{ previewSchedule(${args}) { description occurrences userErrors { code field } } }`))
      .previewSchedule
  const nightly = 'schedule: { cron: { expression: "30 2 * * *", timezone: "America/New_York" } }'
  expect(await preview(`${nightly}, from: "2030-03-09T07:30:00Z", count: 2`)).toEqual({
    description: expect.stringMatching(/02:30.*America\/New_York/),
    occurrences: ['2030-03-10T07:00:00.000Z', '2030-03-11T06:30:00.000Z'],
    userErrors: [],
  })
  expect((await preview('schedule: { once: { runAt: "2001-01-01T00:00:00Z" } }')).occurrences).toEqual([])
  const bad = [
    ['schedule: { cron: { expression: "* * *" } }', ['schedule', 'cron', 'expression']],
    [`${nightly}, count: 1001`, ['count']],
    [`${nightly}, from: "now"`, ['from']],
  ]
  for (const [args, field] of bad) {
    expect(await preview(args)).toEqual({
      description: null,
      occurrences: [],
      userErrors: [{ code: 'INVALID_INPUT', field }],
    })
  }
})

test('a failure of the database goes to the log, and the client gets neither SQL nor a stack', async () => {
  const server = await startServer()
  await server.sql('ALTER TABLE "Confirmation" RENAME TO "Hidden"')
  const response = await server.raw('{ confirmations { nodes { id } } }')
  expect(response.errors).toMatchObject([{ extensions: { code: 'INTERNAL_SERVER_ERROR' } }])
  expect(JSON.stringify(response)).not.toMatch(/relation|SELECT|\.ts/)
  expect(JSON.stringify(server.logs)).toContain('does not exist')
})
