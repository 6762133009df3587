import { onTestFinished } from 'vitest'
import { until } from './api.ts'
import { postgresUrl, scratchDirectory } from './database.ts'
import { createDatabase, databaseName, runSql } from './postgres.ts'
import { startReceiver } from './receiver.ts'

export const FIRE_EVENTS = `subscription($after: String) {
  fireStatusChanged(after: $after) { cursor from to resultStatus fire { id } }
}`

/** A PostgreSQL database that nothing has migrated yet, dropped when the test ends. */
export async function emptyDatabase() {
  const server = await postgresUrl()
  const databaseUrl = await createDatabase(server)
  onTestFinished(async () => void (await runSql(server, `DROP DATABASE ${databaseName(databaseUrl)} WITH (FORCE)`)))
  return { dataDir: scratchDirectory(), databaseUrl }
}

export function hourlyJobs(node, count, target) {
  const job = { name: 'job', schedule: { interval: { everySeconds: 3600 } }, target }
  return node.mutate('createCronJobs', { jobs: Array(count).fill(job) })
}

/** Has `node`, which must be the only one that schedules, send a webhook that only the test answers. */
export async function openDelivery(node, job = {}) {
  const { url, requests } = await startReceiver(() => {})
  const { id } = await node.createJob({ target: { webhook: { url, timeoutSeconds: 300 } }, ...job })
  const { fire } = await node.confirm('runCronJobNow', { id, expectedVersion: 1 })
  await until(() => requests.length === 1)
  return { fireId: fire.id, requests }
}
