import { expect, test } from 'vitest'
import { eventually, HOUR, until } from '../support/api.ts'
import { codesOf, newAgent, yearly } from '../support/runs.ts'
import { startServer } from '../support/server.ts'

async function startTwoNodes() {
  const server = await startServer()
  return [server, await startServer({ database: server.database })]
}

/** Makes `count` calls at once, by turns on each node. */
const race = (nodes, { token }, count, call) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(nodes[index % nodes.length].as(token), index)))

const tally = (values) =>
  values.reduce((counts, value) => Object.assign(counts, { [value]: (counts[value] ?? 0) + 1 }), {})

test('maxLiveJobs is exact when creations and duplicates race on two nodes', async () => {
  const nodes = await startTwoNodes()
  const agent = await newAgent(nodes[0], { maxLiveJobs: 10 })
  const { id } = await agent.createJob()
  const job = { name: 'job', schedule: yearly(nodes[0], HOUR), target: agent.target }
  const answers = await race(nodes, agent, 60, (api, index) =>
    index % 3 ? api.attempt('createCronJob', { job }) : api.attempt('duplicateCronJob', { id }),
  )
  expect(tally(answers.map((answer) => codesOf(answer)[0] ?? 'made'))).toEqual({ made: 9, QUOTA_EXCEEDED: 51 })
  expect((await agent.query('{ cronJobs { totalCount } }')).cronJobs.totalCount).toBe(10)
})

test('maxFiresPerHour is exact when two nodes serve thousands of jobs at once', async () => {
  const nodes = await startTwoNodes()
  const agent = await newAgent(nodes[0], { maxLiveJobs: 3000, maxFiresPerHour: 1234 })
  const job = {
    name: 'job',
    schedule: yearly(nodes[0], HOUR),
    target: { message: { conversationId: 'room', text: 'hello' } },
  }
  await race(nodes, agent, 3, (api) => api.mutate('createCronJobs', { jobs: Array(1000).fill(job) }))
  await nodes[0].advance(HOUR)
  await nodes[1].advance(0)
  const totals = async () => (await agent.query('{ statistics { total { fires success skipped } } }')).statistics.total
  await until(async () => (await totals()).fires === 3000)
  expect(await totals()).toEqual({ fires: 3000, success: 1234, skipped: 1766 })
})

test('twenty workers on two nodes claim and report each fire exactly once', async () => {
  const nodes = await startTwoNodes()
  const agent = await newAgent(nodes[0])
  const job = { name: 'job', schedule: yearly(nodes[0], HOUR), target: agent.target }
  await nodes[0].mutate('createCronJobs', { jobs: Array(300).fill(job) })
  const claimed = []
  const working = race(nodes, agent, 20, async (api, index) => {
    const input = { workerName: `worker ${index}`, startFingerprint: 'start', limit: 1 + (index % 4), waitSeconds: 1 }
    while (claimed.length < 300) {
      for (const { claimToken, fire } of (await api.mutate('claimFires', input, 'claims { claimToken fire { id } }'))
        .claims) {
        claimed.push(fire.id)
        await api.mutate('recordRunResult', { claimToken, status: 'SUCCESS' })
      }
    }
  })
  await nodes[0].advance(HOUR)
  await working
  expect([claimed.length, new Set(claimed).size]).toEqual([300, 300])
  await eventually(async () =>
    expect((await agent.query('{ statistics { total { success } } }')).statistics.total.success).toBe(300),
  )
})

test('of racing reports for one claim exactly one is the result', async () => {
  const nodes = await startTwoNodes()
  const agent = await newAgent(nodes[0])
  const { claimToken, fire, job } = await agent.startRun()
  const answers = await race(nodes, agent, 10, (api, output) =>
    api.attempt('recordRunResult', { claimToken, status: 'FAILED', output }),
  )
  const codes = answers.map((answer) => codesOf(answer)[0] ?? 'accepted')
  expect(tally(codes)).toEqual({ accepted: 1, CLAIM_LOST: 9 })
  expect((await agent.fire(fire.id)).result.output).toBe(codes.indexOf('accepted'))
  expect((await agent.job(job.id)).consecutiveFailures).toBe(1)
})

test('of two admins who revoke each other at once, one stays', async () => {
  const nodes = await startTwoNodes()
  const admins = [await nodes[0].principal('ADMIN'), await nodes[1].principal('ADMIN')]
  await admins[0].mutate('revokePrincipal', (await nodes[0].query('{ viewer { id } }')).viewer)
  const REVOKE = 'mutation($id: ID!) { revokePrincipal(input: { id: $id }) { principal { id } } }'
  const answers = await Promise.all(admins.map((admin, index) => admin.raw(REVOKE, { id: admins[1 - index].id })))
  expect(answers.filter(({ data }) => data?.revokePrincipal.principal)).toHaveLength(1)
})
