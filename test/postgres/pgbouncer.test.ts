import { expect, onTestFinished, test } from 'vitest'
import { HOUR, until } from '../support/api.ts'
import { hasPgBouncer } from '../support/database.ts'
import { emptyDatabase, FIRE_EVENTS, hourlyJobs, openDelivery } from '../support/nodes.ts'
import { runSql, startPgBouncer } from '../support/postgres.ts'
import { startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'
import { startServer } from '../support/server.ts'

/** An empty database behind PgBouncer in transaction mode. */
async function pooledDatabase() {
  const direct = await emptyDatabase()
  const bouncer = await startPgBouncer(direct.databaseUrl)
  onTestFinished(bouncer.stop)
  return { ...direct, databaseUrl: bouncer.url, directUrl: direct.databaseUrl }
}

test.runIf(hasPgBouncer)('nodes start together, fire each job once, and tell a subscriber on another', async () => {
  const database = await pooledDatabase()
  const receiver = await startReceiver()
  const [api, ...schedulers] = await Promise.all(['api', 'all', 'all'].map((role) => startServer({ database, role })))
  const { events } = api.subscribe(FIRE_EVENTS, { after: await api.eventCursor() })
  await hourlyJobs(api, 200, { webhook: { url: receiver.url } })

  // Only the API node is told; the schedulers must notice by themselves, as no NOTIFY passes a pooler.
  await api.advance(HOUR)

  const succeeded = () => events.filter(({ resultStatus }) => resultStatus === 'SUCCESS').map(({ fire }) => fire.id)
  await until(() => succeeded().length === 200)
  expect(receiver.requests.map(({ headers }) => headers['webhook-id']).sort()).toEqual(succeeded().sort())
  expect([api, ...schedulers].flatMap(({ logs }) => logs).filter(({ err }) => err)).toEqual([])
})

test.runIf(hasPgBouncer)('a node leaves nothing behind on the sessions that it shared', async () => {
  const database = await pooledDatabase()
  const node = await startServer({ database })
  const job = await node.createJob()
  await node.advance(HOUR)
  await expect.poll(() => node.fires(job.id)).toHaveLength(1)
  await node.stop()

  const locks = `SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
    WHERE locktype = 'advisory' AND datname = current_database()`
  await expect.poll(() => runSql(database.directUrl, locks)).toEqual([])
  const state = `SELECT current_setting('enable_seqscan') AS seqscan,
    (SELECT count(*)::int FROM pg_prepared_statements) AS prepared,
    (SELECT count(*)::int FROM pg_listening_channels()) AS listening`
  // The pooler hands out its sessions in turn, and a node uses fewer than this.
  for (let turn = 0; turn < 15; turn++) {
    expect(await runSql(database.databaseUrl, state)).toEqual([{ seqscan: 'on', prepared: 0, listening: 0 }])
  }
})

test.runIf(hasPgBouncer)('a node takes its place again when the pooler ends its presence session', async () => {
  const direct = await emptyDatabase()
  const bouncer = await startPgBouncer(direct.databaseUrl, { idle_transaction_timeout: 2 })
  onTestFinished(bouncer.stop)
  const node = await startServer({ database: { ...direct, databaseUrl: bouncer.url } })
  const presence = async () =>
    (
      await node.sql(`SELECT pid FROM pg_stat_activity
      WHERE application_name = 'cronfire presence' AND datname = current_database()`)
    )[0]?.pid
  const first = await until(presence)
  await until(async () => ![first, undefined].includes(await presence()))
  await node.createJob()
})

test.runIf(hasPgBouncer)("a killed node's delivery is taken over without waiting for it to go stale", async () => {
  const database = await pooledDatabase()
  const victim = await startProcess(database)
  const { fireId, requests } = await openDelivery(victim)
  const survivor = await startServer({ database, nodeStaleSeconds: 300 })

  await victim.kill('SIGKILL')

  const again = await until(() => requests[1])
  again.response.end()
  expect(again.headers['webhook-id']).toBe(fireId)
  await expect.poll(() => survivor.fire(fireId)).toMatchObject({ result: { status: 'SUCCESS' } })
})
