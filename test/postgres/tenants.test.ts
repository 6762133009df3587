import { expect, test } from 'vitest'
import { MINUTE, until } from '../support/api.ts'
import { codesOf, jobInput, webhook } from '../support/jobs.ts'
import { startReceiver } from '../support/receiver.ts'
import { newAgent } from '../support/runs.ts'
import { startServer } from '../support/server.ts'
import { jobsDueSoon, signIn, untilErased, untilFires } from '../support/tenants.ts'

async function twoNodes() {
  const options = { tenantWebhookAllow: ['127.0.0.1'] }
  const first = await startServer(options)
  return [first, await startServer({ ...options, database: first.database })]
}

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)))

test('a tenant’s quotas are exact across nodes', async () => {
  const nodes = await twoNodes()
  const [server] = nodes
  const pool = await newAgent(server, { shared: true })
  await server.mutate('saveTenant', {
    key: 'alice',
    maxLiveJobs: 40,
    maxFiresPerHour: 25,
    maxRunning: 3,
    allowedTargets: ['AGENT', 'WEBHOOK'],
  })
  const alice = await signIn(server, 'alice')
  let [running, most, done] = [0, 0, 0]
  async function work() {
    most = Math.max(most, ++running)
    await new Promise((resolve) => setTimeout(resolve, 30))
    running--
    done++
  }
  const { url } = await startReceiver((_, response) => void work().then(() => response.end()))
  const schedule = { interval: { everySeconds: 86_400, startAt: server.inMs(MINUTE) } }
  const answers = await times(50, (index) => {
    const job = jobInput({ schedule, target: index % 4 < 2 ? pool.target : webhook(url) })
    return nodes[index % 2].as(alice.token).attempt('createCronJob', { job })
  })
  expect(answers.flatMap(codesOf)).toEqual(Array(10).fill('QUOTA_EXCEEDED'))

  await server.advance(MINUTE)
  await nodes[1].advance(0)
  await times(6, async (index) => {
    const api = nodes[index % 2].as(pool.token)
    while (done < 25) {
      const input = { workerName: `worker ${index}`, startFingerprint: 'first', limit: 2 }
      const { claims } = await api.mutate('claimFires', input, 'claims { claimToken }')
      await Promise.all(claims.map((claim) => work().then(() => pool.report(claim))))
    }
  })
  const usage = async () => (await alice.query('{ tenant { usage { fires success skipped } } }')).tenant.usage
  await expect.poll(usage).toEqual({ fires: 40, success: 25, skipped: 15 })
  expect(most).toBeLessThanOrEqual(3)
})

test('a deletion cuts off a delivery under way on another node, and leaves no late outcome', async () => {
  const options = { tenantWebhookAllow: ['127.0.0.1'] }
  const server = await startServer(options)
  const other = await startServer({ ...options, database: server.database, role: 'api' })
  const { url, requests } = await startReceiver(() => {})
  await server.mutate('saveTenant', { key: 'alice', allowedTargets: ['WEBHOOK'] })
  await jobsDueSoon(server, await signIn(server, 'alice'), 2, { target: webhook(url) })
  await server.advance(MINUTE)
  await until(() => requests[1])
  const deleting = other.mutate('deleteTenant', { key: 'alice' })
  await until(async () => (await server.sql('SELECT FROM "Lineage"')).length === 0)
  requests[0].response.writeHead(400).end()
  await deleting
  await until(() => requests[1].response.destroyed)
  await untilErased(server)
  await server.stop()
  const left = await other.sql('SELECT id FROM "Fire" UNION SELECT id FROM "Notification" UNION SELECT id FROM "Task"')
  expect([left, server.logs.filter(({ level }) => level === 'error')]).toEqual([[], []])
})

test('nothing that races a tenant’s deletion is left behind', async () => {
  const nodes = await twoNodes()
  const [server] = nodes
  await server.mutate('saveTenantDefaults', { minIntervalSeconds: 0, allowedTargets: ['MESSAGE', 'WORKFLOW'] })
  const alice = await signIn(server, 'alice')
  await jobsDueSoon(server, alice, 50, { schedule: { interval: { everySeconds: 1 } } })
  let isDeleted = false
  const writers = times(6, async (index) => {
    const api = nodes[index % 2].as(alice.token)
    const step = '{ name: "s", target: { message: { conversationId: "c", text: "t" } } }'
    for (let n = 0; !isDeleted; n++) {
      await api.raw(
        'mutation($job: CronJobInput!, $key: String) { createCronJob(input: { job: $job, idempotencyKey: $key }) { __typename } }',
        { job: jobInput(), key: `${index} ${n}` },
      )
      await api.raw(`mutation { saveWorkflow(input: { name: "${index} ${n}", steps: [${step}] }) { __typename } }`)
    }
  })
  await untilFires(server, 50)
  await nodes[1].mutate('deleteTenant', { key: 'alice' })
  await untilErased(server)
  await until(async () => (await alice.raw('{ viewer { id } }')).errors)
  isDeleted = true
  await writers
  const tables = await server.sql(
    `SELECT table_name AS name FROM information_schema.columns WHERE column_name = 'tenantId'`,
  )
  for (const { name } of tables)
    expect(await server.sql(`SELECT FROM "${name}" WHERE "tenantId" IS NOT NULL`), name).toEqual([])
  expect(nodes.flatMap(({ logs }) => logs).filter(({ level }) => level === 'error')).toEqual([])
})
