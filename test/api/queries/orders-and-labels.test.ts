import { expect, test } from 'vitest'
import { HOUR } from '../../support/api.ts'
import { createJobs, hourly, replaceJob, runNow, setEnabled, versionOf } from '../../support/jobs.ts'
import { startServer } from '../../support/server.ts'
import { signIn } from '../../support/tenants.ts'

const PAGE = `query($orderBy: CronJobOrder, $first: Int, $after: String, $last: Int, $before: String) {
  cronJobs(orderBy: $orderBy, first: $first, after: $after, last: $last, before: $before, filter: { includeReplaced: true }) {
    nodes { name } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`

test('jobs are paged by name and by next fire, in both directions and through ties', async () => {
  const server = await startServer()
  const starts = [1, 2, 3].map((hours) => ({ schedule: hourly({ startAt: server.inMs(hours * HOUR + 123) }) }))
  const jobs = { b: 2, Éb: 0, 'a 1': 1, C: 0, B: 0, éa: 1, old: 0, A: 1 }
  const made = await createJobs(
    server,
    Object.entries(jobs).map(([name, start]) => ({ name, ...starts[start] })),
  )
  await setEnabled(server, made[3], false)
  await replaceJob(server, made[6], { name: 'new' })

  async function walk(orderBy, forwards) {
    const names = []
    for (let cursor = null, more = true; more; ) {
      const place = forwards ? { first: 2, after: cursor } : { last: 2, before: cursor }
      const { nodes, pageInfo } = (await server.query(PAGE, { orderBy, ...place })).cronJobs
      expect(forwards ? pageInfo.hasPreviousPage : pageInfo.hasNextPage).toBe(cursor !== null)
      names.splice(forwards ? names.length : 0, 0, ...nodes.map(({ name }) => name))
      cursor = forwards ? pageInfo.endCursor : pageInfo.startCursor
      more = forwards ? pageInfo.hasNextPage : pageInfo.hasPreviousPage
    }
    return names
  }
  for (const forwards of [true, false]) {
    expect(await walk('NAME', forwards)).toEqual(['A', 'a 1', 'b', 'B', 'C', 'new', 'old', 'éa', 'Éb'])
    expect(await walk('NEXT_FIRE', forwards)).toEqual(['Éb', 'B', 'new', 'a 1', 'éa', 'A', 'b', 'C', 'old'])
  }

  const orders = ['NEWEST', 'NAME', 'NEXT_FIRE']
  for (const from of orders) {
    const after = (await server.query(PAGE, { orderBy: from })).cronJobs.pageInfo.startCursor
    for (const orderBy of orders) {
      const { errors } = await server.raw(PAGE, { orderBy, after })
      expect(errors?.[0].message).toBe(orderBy === from ? undefined : 'after is a cursor of another order.')
    }
  }
})

test('labels are counted, and find the fires of their lineages, for each caller apart', async () => {
  const server = await startServer()
  const [tenant, agent] = [await signIn(server, 'alice'), await server.principal('AGENT')]
  const [moved, kept] = await createJobs(server, [{ labels: ['old'] }, { labels: ['billing', 'ÜBER'] }])
  for (const job of [moved, moved, kept]) await runNow(server, job)
  const current = await replaceJob(server, moved, { labels: ['billing'] })
  await runNow(server, current)
  await runNow(tenant, await tenant.createJob({ labels: ['billing', 'mine'] }))

  async function labels(api, args = 'first: 10') {
    const { nodes, totalCount } = (await api.query(`{ labels(${args}) { totalCount nodes { label count } } }`)).labels
    return [totalCount, ...nodes.map(({ label, count }) => `${label} ${count}`)]
  }
  expect(await labels(server)).toEqual([3, 'billing 3', 'mine 1', 'ÜBER 1'])
  expect(await labels(server, 'first: 1, filter: { includeTenants: false }')).toEqual([2, 'billing 2'])
  expect(await labels(server, 'search: " üBe "')).toEqual([1, 'ÜBER 1'])
  expect(await labels(tenant)).toEqual([2, 'billing 1', 'mine 1'])
  expect(await labels(agent)).toEqual([0])

  async function fires(api, labels) {
    const text = 'query($labels: [String!]) { fires(filter: { labels: $labels }) { totalCount nodes { id } } }'
    const { totalCount, nodes } = (await api.query(text, { labels })).fires
    expect(nodes).toHaveLength(totalCount)
    return totalCount
  }
  const filters = [[], [' billing'], ['billing', 'ÜBER'], ['old']]
  expect(await Promise.all(filters.map((filter) => fires(server, filter)))).toEqual([5, 5, 1, 0])
  expect([await fires(tenant, ['billing']), await fires(agent, ['billing'])]).toEqual([1, 0])

  const counts = 'all: fires(first: 1) { totalCount } own: fires(filter: { includeReplaced: false }) { totalCount }'
  const { cronJobs } = await server.query(`{ cronJobs(first: 3) { nodes { ${counts} } } }`)
  expect(cronJobs.nodes.map(({ all, own }) => [all.totalCount, own.totalCount])).toEqual([
    [1, 1],
    [3, 1],
    [1, 1],
  ])
})

test('a DRIFT gives the current job, and one query reads the timeouts of two kinds of target', async () => {
  const server = await startServer()
  const runner = await server.principal('AGENT')
  const [hook] = await createJobs(server, [
    { target: { webhook: { url: 'http://127.0.0.1:1/', timeoutSeconds: 7 } } },
    { target: { command: { agentId: runner.id, command: 'true' } } },
  ])
  const { cronJobs } = await server.query(`{ cronJobs { nodes { target {
    ... on WebhookTarget { timeLimitSeconds } ... on CommandTarget { timeLimitSeconds } } } } }`)
  expect(cronJobs.nodes.map(({ target }) => target.timeLimitSeconds)).toEqual([null, 7])

  const { id, version } = await replaceJob(server, hook, { name: 'theirs' })
  const refusal = 'userErrors { currentJob { id version name } }'
  const { userErrors } = await server.attempt('updateCronJob', { ...versionOf(hook), patch: { name: 'mine' } }, refusal)
  expect(userErrors).toMatchObject([{ code: 'DRIFT', currentJob: { id, version, name: 'theirs' } }])
  const hidden = await runner.attempt('updateCronJob', { ...versionOf(hook), patch: { name: 'mine' } }, refusal)
  expect(hidden.userErrors).toMatchObject([{ code: 'NOT_FOUND', currentJob: null }])
})
