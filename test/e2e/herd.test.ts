import { expect, onTestFinished, test } from 'vitest'
import { freshPostgres, hasPostgres } from '../support/database.ts'
import { runSql } from '../support/postgres.ts'
import { startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'

const HERD = 5000

/** Sends `signal` when the receiver has most of a herd. Returns how many of the answered requests have no stored outcome. */
async function unstoredAfter(signal) {
  const database = await freshPostgres()
  onTestFinished(database.drop)
  const node = await startProcess(database)
  const receiver = await startReceiver((_, response) => {
    response.end()
    if (receiver.requests.length === 0.75 * HERD) node.kill(signal)
  })
  const job = { name: 'job', target: { webhook: { url: receiver.url } } }
  await node.mutate('setSchedulerSuspended', { suspended: true })
  for (let made = 0; made < HERD; made += 1000) {
    const jobs = Array(1000).fill({ ...job, schedule: { once: { runAt: new Date().toISOString() } } })
    await node.mutate('createCronJobs', { jobs })
  }
  await node.mutate('setSchedulerSuspended', { suspended: false })
  await node.exited
  const stored = await runSql(database.databaseUrl, `SELECT id FROM "Fire" WHERE "resultStatus" = 'SUCCESS'`)
  const ids = new Set(stored.map(({ id }) => id))
  return receiver.requests.filter(({ headers }) => !ids.has(headers['webhook-id'])).length
}

test.runIf(hasPostgres)('a crash in a herd leaves few of its deliveries to be repeated', async () => {
  expect(await unstoredAfter('SIGKILL')).toBeLessThanOrEqual(2500)
})

test.runIf(hasPostgres)('SIGTERM in a herd leaves none that was answered', async () => {
  expect(await unstoredAfter('SIGTERM')).toBe(0)
})
