import { expect, test } from 'vitest'
import { queryDocuments } from '../../../src/client/generated/graphql.ts'
import { isCompiled } from '../../../src/graphql/execute.ts'
import { stringifyJson } from '../../../src/json.ts'
import { until } from '../../support/api.ts'
import { startServer } from '../../support/server.ts'
import { post } from '../limits/support.ts'

/** What moves between two readings by itself. */
const MOMENTARY = ['scheduler', 'statistics', 'eventCursor']
/** A query with a string literal is never compiled. */
const interpreted = (query) => query.replace('{', '{ ... @skip(if: true) { __type(name: "") { name } }')

const WRITTEN = [
  `query($id: ID!, $on: Boolean! = true) { a: node(id: $id) { __typename id ... on CronJob { name @include(if: $on)
     labels @skip(if: $on) n: name ... on Node { id } } ... on Fire { status } } __typename }`,
  `query($first: Int = 1, $status: [CronJobStatus!]) { cronJobs(first: $first, filter: { status: $status }) {
     edges { cursor node { id } } edges { node { ...Named } } } } fragment Named on CronJob { name createdAt }`,
  'query($id: ID!) { cronJob(id: $id) { fires(last: 1) { nodes { id } } } fires(filter: { status: FINISHED }) { nodes { id } } }',
]

test('a compiled query answers exactly as graphql-js does, for each role and for good and bad variables', async () => {
  const server = await startServer()
  const viewer = await server.principal('VIEWER')
  const agent = await server.principal('AGENT')
  await server.createJob({ target: { agent: { agentId: agent.id, message: 'work', payload: { list: [1.5, null] } } } })
  await server.createJob({ target: { webhook: { url: 'http://127.0.0.1:1/', payload: false } } })
  const job = await server.createJob({ dedupeKey: 'key', labels: ['a'], schedule: { cron: { expression: '@yearly' } } })
  const { fire } = await server.confirm('runCronJobNow', { id: job.id, expectedVersion: job.version })
  await until(async () => (await server.fire(fire.id)).result)

  const good = { dedupeKey: 'key', name: 'none', conversationId: 'room', from: '2030-01-01T00:00:00Z' }
  const cases = [
    { ...good, id: job.id, schedule: { cron: { expression: '@daily' } } },
    { ...good, id: fire.id, first: 2, on: false, status: 'ACTIVE', schedule: { interval: { everySeconds: 0 } } },
    { id: 7, first: null, on: null, status: ['NONE'], from: 'soon' },
    { ...good, id: job.id, first: 1000, status: [], schedule: {} },
  ]
  const ready = Object.entries(queryDocuments).filter(([field]) => !MOMENTARY.includes(field))
  async function answer(query, variables, { token }) {
    const response = await post(server, stringifyJson({ query, variables }), { token })
    return (await response.text()).replace(/"locations":\[.*?\]/g, '')
  }

  const compiled = []
  for (const query of [...ready.map(([, document]) => String(document)), ...WRITTEN]) {
    for (let run = 0; run < 10; run++) await answer(query, cases[0], server)
    for (const caller of [server, viewer, agent]) {
      for (const variables of cases) {
        expect(await answer(query, variables, caller), query).toBe(await answer(interpreted(query), variables, caller))
      }
    }
    const { documents } = await server.app.api.admission.admit(`Bearer ${server.token}`)
    const isFast = (text) => isCompiled(documents.prepare(text, { take() {} }).operation())
    expect(isFast(interpreted(query))).toBe(false)
    if (isFast(query)) compiled.push(query)
  }
  expect(WRITTEN.filter((query) => !compiled.includes(query))).toEqual([])
  expect(compiled.length).toBeGreaterThan(15)
})
