import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { MINUTE, until } from '../support/api.ts'
import { createJobs, startCleanServer, webhook } from '../support/jobs.ts'
import { startReceiver } from '../support/receiver.ts'
import { newAgent, yearly } from '../support/runs.ts'

test('two nodes and four workers fill a pool, and never overfill it', async () => {
  const server = await startCleanServer()
  const nodes = [server, await startCleanServer({ database: server.database })]
  const seen = { running: 0, most: 0, done: 0 }
  async function work() {
    seen.most = Math.max(seen.most, ++seen.running)
    await Promise.all([sleep(10), until(() => seen.most >= 3)])
    seen.running--
    seen.done++
  }
  const receiver = await startReceiver((_, response) => void work().then(() => response.end()))
  const agent = await newAgent(server)
  await server.mutate('savePool', { name: 'db', maxRunning: 3 })
  const [schedule, policy] = [yearly(server), { pool: 'db' }]
  const targets = Array.from({ length: 40 }, (_, index) => (index % 2 ? agent.target : webhook(receiver.url)))
  await createJobs(
    server,
    targets.map((target) => ({ schedule, target, policy })),
  )
  await server.advance(MINUTE)

  async function keepClaiming(node, index) {
    const api = node.as(agent.token)
    while (seen.done < targets.length) {
      const worker = { workerName: `worker ${index}`, startFingerprint: 'first', waitSeconds: 1 }
      for (const { claimToken } of (await api.mutate('claimFires', worker, 'claims { claimToken }')).claims) {
        await work()
        await api.mutate('recordRunResult', { claimToken, status: 'SUCCESS' })
      }
    }
  }
  await Promise.all([...nodes, ...nodes].map(keepClaiming))
  expect(seen).toEqual({ running: 0, most: 3, done: 40 })
})
