import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { restoreBackup } from '../../src/backup/restore.ts'
import { fromDatabase, saveBackup } from '../../src/backup/save.ts'
import { migrate, migrationsDirectory } from '../../src/db/migrate.ts'
import { openBackend } from '../../src/db/open-database.ts'
import { takeTurn } from '../../src/store/cluster/locks.ts'
import { open } from '../db/open.ts'
import { HOUR, until } from '../support/api.ts'
import { hasPgBouncer, scratchDirectory } from '../support/database.ts'
import { emptyDatabase } from '../support/nodes.ts'
import { databaseName, runSql, startPgBouncer } from '../support/postgres.ts'
import { startServer } from '../support/server.ts'

const serve = (databaseUrl) => startServer({ database: { dataDir: scratchDirectory(), databaseUrl } })
const backUp = (url, file = join(scratchDirectory(), 'backup.gz')) =>
  saveBackup(file, fromDatabase(url)).then(() => file)

async function migrateAt(url, directory, count = undefined) {
  const { pool, close } = await openBackend(url)
  await migrate(pool, directory, count).finally(close)
}

/** Gives a node a job, a fire and a channel, and expects it to see only those. */
async function expectItsOwn(node, name) {
  await node.query(`mutation { saveChannel(input: { name: "${name}", url: "http://127.0.0.1:9/" }) { __typename } }`)
  const { id } = await node.createJob({ name })
  await node.confirm('runCronJobNow', { id, expectedVersion: 1 })
  await expect.poll(() => node.fires(id)).toMatchObject([{ status: 'FINISHED' }])
  expect(await node.query('{ channels { name } cronJobs { nodes { name } } scheduler { nodes } }')).toEqual({
    channels: [{ name }],
    cronJobs: { nodes: [{ name }] },
    scheduler: { nodes: 1 },
  })
}

for (const pooled of [false, true]) {
  test.skipIf(pooled && !hasPgBouncer)(`two schemas share no table or lock (pooled: ${pooled})`, async () => {
    const { databaseUrl } = await emptyDatabase()
    const bouncer = pooled && (await startPgBouncer(databaseUrl))
    if (bouncer) onTestFinished(bouncer.stop)
    const url = bouncer ? bouncer.url : databaseUrl
    const odd = await serve(`${url}?schema=${encodeURIComponent(`Cron's "jobs"`)}`)
    const plain = await serve(url)
    await expectItsOwn(odd, 'odd')
    await expectItsOwn(plain, 'plain')
    expect(await runSql(url, 'SELECT name FROM "Channel"')).toEqual([{ name: 'plain' }])

    await odd.app.services.db.transaction(async (held) => {
      await takeTurn(held, 'principals')
      await plain.principal('VIEWER')
    })

    await restoreBackup(await backUp(odd.database.databaseUrl), `${url}?schema=copy`)
    expect(await runSql(url, 'SELECT name FROM copy."CronJob"')).toEqual([{ name: 'odd' }])
  })
}

test('the search path chooses the schema too, and hints stay within it', async () => {
  const { databaseUrl } = await emptyDatabase()
  await runSql(databaseUrl, 'CREATE SCHEMA cron')
  const inCron = `${databaseUrl}?options=${encodeURIComponent('-c search_path=cron,public')}`
  const [stranger, node] = [await serve(databaseUrl), await serve(inCron)]
  await expectItsOwn(stranger, 'stranger')
  await expectItsOwn(node, 'node')

  const peer = await serve(`${databaseUrl}?schema=cron`)
  const heard = []
  for (const hint of ['foreign', 'own']) node.app.services.db.hints.on(hint, () => heard.push(hint))
  await stranger.app.services.db.hint('foreign')
  await peer.app.services.db.hint('own')
  await until(() => heard.includes('own'))
  expect(heard).toEqual(['own'])
})

test('what the first release put into public in spite of ?schema= is not left behind in silence', async () => {
  const { databaseUrl } = await emptyDatabase()
  await migrateAt(databaseUrl, migrationsDirectory, 1)
  await runSql(databaseUrl, 'CREATE SCHEMA cron')
  const url = `${databaseUrl}?schema=cron`
  const advice = /"public" holds.*ignored \?schema=.*remove \?schema=/s
  await expect(open(url)).rejects.toThrow(advice)
  await expect(backUp(url)).rejects.toThrow(advice)
  await migrateAt(url, migrationsDirectory, 1)
  await expect(open(url)).rejects.toThrow(advice)

  const later = scratchDirectory()
  cpSync(migrationsDirectory, later, { recursive: true })
  mkdirSync(join(later, '9999_next'))
  writeFileSync(join(later, '9999_next/migration.sql'), 'CREATE TABLE "Added" ()')
  await migrateAt(databaseUrl, later)
  await open(url)
  // Its backup would lack the table that this version does not know.
  await expect(backUp(databaseUrl)).rejects.toThrow('9999_next, which this version does not know')
})

test('a role that may not create tables is told what to grant, and needs no such right once they exist', async () => {
  const { databaseUrl } = await emptyDatabase()
  const role = `role_${databaseName(databaseUrl)}`
  await runSql(databaseUrl, `CREATE ROLE ${role} LOGIN`)
  const url = databaseUrl.replace('postgres@', `${role}@`)
  await expect(open(url)).rejects.toThrow(`GRANT USAGE, CREATE ON SCHEMA "public" TO "${role}"`)
  await expect(open(`${url}?schema=cron`)).rejects.toThrow(`CREATE SCHEMA "cron" AUTHORIZATION "${role}"`)
  await expect(open(`${url}?options=-csearch_path%3Dnowhere`)).rejects.toThrow('add ?schema=')

  await open(databaseUrl)
  await runSql(databaseUrl, `GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ${role}`)
  await runSql(databaseUrl, `GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO ${role}`)
  await expectItsOwn(await serve(url), 'modest')
})

test("another program's table of the same name is left alone, with the way out", async () => {
  const { databaseUrl } = await emptyDatabase()
  await runSql(databaseUrl, 'CREATE TABLE "Event" (n int)')
  await expect(open(databaseUrl)).rejects.toThrow(/"Event" already exists.*\?schema=/)
})

test('a backup reads neither a table of another server nor one that its role may not read', async () => {
  const { databaseUrl } = await emptyDatabase()
  const node = await serve(databaseUrl)
  await node.createJob()
  await node.advance(HOUR)
  const role = `role_${databaseName(databaseUrl)}`
  await runSql(
    databaseUrl,
    `CREATE ROLE ${role} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${role};
     CREATE TABLE salaries AS SELECT 1 AS n; CREATE EXTENSION postgres_fdw;
     CREATE SERVER unmapped FOREIGN DATA WRAPPER postgres_fdw; CREATE FOREIGN TABLE remote (n int) SERVER unmapped`,
  )
  const file = await backUp(databaseUrl.replace('postgres@', `${role}@`))
  const { rowsByTable } = await restoreBackup(file, `${databaseUrl}?schema=copy`)
  expect(rowsByTable.get('CronJob')).toBe(1)
})
