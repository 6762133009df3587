import { AsyncLocalStorage } from 'node:async_hooks'
import { expect, test, vi } from 'vitest'
import { HOUR } from '../../support/api.ts'
import { createJobs, expectJob, plus, replaceJob, startCleanServer } from '../../support/jobs.ts'

const NESTED = `query($first: Int) {
  cronJobs(first: $first) {
    totalCount
    nodes {
      availableActions failing overdue nextOccurrences diagnosis { summary } target { description }
      createdBy { name } changedBy { name } grants { agent { name } } replaces { current { id } replacedBy { id } }
      lastFire { id }
      recentFires { availableActions diagnosis { summary } delivery { nextAttemptAt } message { text fire { id } } }
      fires(first: $first, filter: { manual: false }) { pageInfo { hasNextPage } nodes { cronJob { name } workflowRun { id } } }
      auditLog { nodes { principal { name } cronJob { id } } }
    }
  }
  fires(first: $first) { nodes { cronJob { createdBy { name } recentFires { id } } } }
  messages(conversationId: "room", first: $first) { nodes { fire { cronJob { name } } } }
}`

test('the number of statements for a nested query does not grow with its rows', async () => {
  const server = await startCleanServer()
  const jobs = await createJobs(server, Array(30).fill({ policy: { missed: 'FIRE_ALL' } }))
  await server.advanceTo(plus(jobs[0].nextFireAt, 2 * HOUR))
  for (const job of jobs) await replaceJob(server, await expectJob(server, job, { runCount: 3 }), { name: 'renamed' })

  // Background loops share the pool, so only the statements made within the operation count.
  const operation = new AsyncLocalStorage()
  const { api, services } = server.app
  const { pool } = services.db.database
  const [connect, execute] = [pool.connect.bind(pool), api.execute.bind(api)]
  let statements = []
  vi.spyOn(api, 'execute').mockImplementation((call) => operation.run(statements, execute, call))
  // Each read takes a connection for one statement.
  vi.spyOn(pool, 'connect').mockImplementation((...args) => {
    operation.getStore()?.push(args[0])
    return connect(...args)
  })
  async function count(first) {
    statements = []
    expect((await server.query(NESTED, { first })).cronJobs.nodes).toHaveLength(first)
    return statements.length
  }

  const [few, many] = [await count(1), await count(30)]
  expect(few).toBeGreaterThan(5)
  // Which reads share a statement depends on the order of the replies, so the count varies a little.
  expect(many).toBeLessThanOrEqual(few + 8)
})
