import { expect, test } from 'vitest'
import { HOUR } from '../../support/api.ts'
import { createJobs, expectJob, plus, runNow, startCleanServer } from '../../support/jobs.ts'

const PAGE = 'edges { cursor node { id } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor }'
const idsOf = ({ edges }) => edges.map(({ node }) => node.id)

/** Reads pages of a root connection, such as `fires` or `messages` with `conversationId: "room"`. */
const pagesOf =
  (api, field, fixed = '') =>
  async (args) => {
    const list = Object.entries(args).map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    return (await api.query(`{ ${field}(${fixed} ${list.join()}) { ${PAGE} } }`))[field]
  }

/** All ids, newest first, read from one end in pages of seven. `between` runs after each page. */
async function walk(read, from, between = async () => {}) {
  const ids = []
  for (let cursor = null, more = true; more; await between()) {
    const page = await read(from === 'newest' ? { first: 7, after: cursor } : { last: 7, before: cursor })
    const { hasNextPage, hasPreviousPage, startCursor, endCursor } = page.pageInfo
    expect(from === 'newest' ? hasPreviousPage : hasNextPage).toBe(cursor !== null)
    ids.splice(from === 'newest' ? ids.length : 0, 0, ...idsOf(page))
    ;[cursor, more] = from === 'newest' ? [endCursor, hasNextPage] : [startCursor, hasPreviousPage]
  }
  return ids
}

test('paging either way gives every row once, newest first, among ties and new rows', async () => {
  const server = await startCleanServer()
  const jobs = await createJobs(server, Array(20).fill({ policy: { missed: 'FIRE_ALL' } }))
  await server.advanceTo(plus(jobs[0].nextFireAt, 2 * HOUR))
  for (const job of jobs) await expectJob(server, job, { runCount: 3 })

  const { nodes } = (await server.query('{ fires(first: 100) { nodes { scheduledFor } } }')).fires
  expect(nodes.map(({ scheduledFor }) => scheduledFor)).toEqual(
    [2, 1, 0].flatMap((k) => Array(20).fill(plus(jobs[0].nextFireAt, k * HOUR))),
  )
  expect(idsOf(await pagesOf(server, 'cronJobs')({ first: 100 }))).toEqual(jobs.map(({ id }) => id).reverse())

  const connections = [
    [pagesOf(server, 'cronJobs'), () => server.createJob()],
    [pagesOf(server, 'fires'), () => runNow(server, jobs[0])],
    [pagesOf(server, 'messages', 'conversationId: "room"'), () => runNow(server, jobs[1])],
    [pagesOf(server, 'confirmations'), () => runNow(server, jobs[2])],
  ]
  for (const [read, insert] of connections) {
    const all = idsOf(await read({ first: 100 }))
    expect(all.length).toBeGreaterThan(14)
    expect(await walk(read, 'oldest')).toEqual(all)
    expect(await walk(read, 'newest', insert)).toEqual(all)
  }
})

test("a job's fires come 50 to a page by default and 100 at most, and recentFires is the newest 20", async () => {
  const server = await startCleanServer()
  const job = await server.createJob({ policy: { missed: 'FIRE_ALL' } })
  await server.advanceTo(plus(job.nextFireAt, 119 * HOUR))
  await expectJob(server, job, { runCount: 120, status: 'ACTIVE' })
  const page = async (args) => (await server.job(job.id, `fires${args} { ${PAGE} }`)).fires
  const full = await page('(first: 100)')
  const ids = idsOf(full)
  expect(ids).toHaveLength(100)
  expect(idsOf(await page(''))).toEqual(ids.slice(0, 50))
  expect(await server.job(job.id, 'recentFires { id } lastFire { id }')).toEqual({
    recentFires: ids.slice(0, 20).map((id) => ({ id })),
    lastFire: { id: ids[0] },
  })

  const cursor = (index) => JSON.stringify(full.edges[index].cursor)
  expect(idsOf(await page(`(after: ${cursor(2)}, before: ${cursor(6)})`))).toEqual(ids.slice(3, 6))
  expect(idsOf(await page(`(first: 2, before: ${cursor(6)})`))).toEqual(ids.slice(0, 2))
  expect(idsOf(await page(`(last: 2, before: ${cursor(6)})`))).toEqual(ids.slice(4, 6))
  expect(await page(`(first: 20, after: ${cursor(99)})`)).toMatchObject({
    edges: { length: 20 },
    pageInfo: { hasNextPage: false },
  })
  expect(await page('(first: 0)')).toEqual({
    edges: [],
    pageInfo: { hasNextPage: true, hasPreviousPage: false, startCursor: null, endCursor: null },
  })
})
