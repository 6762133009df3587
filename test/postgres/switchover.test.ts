import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { fromDatabase, saveBackup } from '../../src/backup/save.ts'
import { open } from '../db/open.ts'
import { eventually, HOUR, until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
import { emptyDatabase } from '../support/nodes.ts'
import { runSql, startPostgres } from '../support/postgres.ts'
import { startServer } from '../support/server.ts'

/** Like a name in the DNS: new connections go to its `target`, and old ones stay where they are. */
async function startName(target) {
  const name = { target, url: '', sockets: [] }
  const server = createServer((near) => {
    const far = connect(Number(new URL(name.target).port), '127.0.0.1')
    name.sockets.push(near, far)
    near.pipe(far).pipe(near)
    near.on('error', () => far.destroy())
    far.on('error', () => near.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of name.sockets) socket.destroy()
  })
  return Object.assign(name, { url: Object.assign(new URL(target), { port: server.address().port }).href })
}

async function startPair() {
  const first = await startPostgres()
  onTestFinished(first.stop)
  const name = await startName(first.url)
  const node = await startServer({ database: { dataDir: scratchDirectory(), databaseUrl: name.url } })
  const job = await node.createJob()
  const second = await startPostgres({ standbyOf: first.url })
  onTestFinished(second.stop)
  return { first, second, name, node, job }
}

async function expectSessionsOn({ url }) {
  const sessions = `SELECT count(*) FILTER (WHERE application_name = 'cronfire presence')::int AS presence,
    count(*) FILTER (WHERE query LIKE 'LISTEN%')::int AS listener FROM pg_stat_activity`
  await expect.poll(() => runSql(url, sessions), { timeout: 15_000 }).toEqual([{ presence: 1, listener: 1 }])
}

test('after a switchover nothing of a node stays on the standby, which serves only backups', async () => {
  const { first, second, name, node, job } = await startPair()
  writeFileSync(join(first.dataDir, 'standby.signal'), '')
  await first.restart()
  await runSql(second.url, 'SELECT pg_promote()')
  await expect(node.app.engine.membership.beat()).rejects.toThrow()

  name.target = second.url

  await expectSessionsOn(second)
  await eventually(() => node.advance(HOUR))
  await eventually(async () => expect((await node.fires(job.id))[0]).toMatchObject({ status: 'FINISHED' }))
  await expect(open(first.url)).rejects.toThrow(/standby.*primary/)
  const { rowsByTable } = await saveBackup(join(scratchDirectory(), 'backup.gz'), fromDatabase(first.url))
  expect(rowsByTable.get('CronJob')).toBe(1)
  await node.stop()
})

test('a node goes on beating while the server still keeps the presence session that it has lost', async () => {
  const database = await emptyDatabase()
  const name = await startName(database.databaseUrl)
  const node = await startServer({ database: { ...database, databaseUrl: name.url } })
  await node.app.engine.membership.loop.stop()
  node.app.services.db.patienceMs = 5000

  for (const near of name.sockets.filter((_, index) => index % 2 === 0)) near.unpipe().destroy()
  await until(() => node.logs.some(({ err }) => err))

  await eventually(() => node.app.engine.membership.beat())
  await node.stop()
})

test('sessions that a vanished primary never closed are replaced', async () => {
  const { second, name, node } = await startPair()
  node.app.services.db.patienceMs = 1000
  await runSql(second.url, 'SELECT pg_promote()')
  name.target = second.url
  for (const socket of name.sockets) socket.unpipe().pause()

  await expectSessionsOn(second)
  for (const socket of name.sockets) socket.destroy()
  await eventually(() => node.createJob())
  await node.stop()
})
