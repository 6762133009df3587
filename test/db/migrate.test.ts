import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { migrate, migrationsDirectory } from '../../src/db/migrate.ts'
import { freshEmbedded, hasPgBouncer, hasPostgres, postgresUrl, scratchDirectory } from '../support/database.ts'
import { createDatabase, databaseName, runSql, startPgBouncer } from '../support/postgres.ts'
import { open } from './open.ts'

function laterVersion() {
  const directory = scratchDirectory()
  cpSync(migrationsDirectory, directory, { recursive: true })
  const write = (name: string, sql: string) => {
    mkdirSync(join(directory, name), { recursive: true })
    writeFileSync(join(directory, name, 'migration.sql'), sql)
  }
  return { directory, write }
}

test('a failed migration is rolled back, and a changed one or a newer database is refused', async () => {
  const { dataDir } = await freshEmbedded()
  const db = await open(dataDir)
  const { directory, write } = laterVersion()
  write('9999_next', 'CREATE TABLE added (n int); SELECT 1 / 0;')
  await expect(migrate(db.pool, directory)).rejects.toThrow('Migration 9999_next failed: division by zero')
  write('9999_next', 'CREATE TABLE added (n int);\n')
  await migrate(db.pool, directory)
  write('9999_next', 'CREATE TABLE added (n int);\r\n')
  await migrate(db.pool, directory)
  write('9999_next', 'CREATE TABLE added (n bigint);')
  await expect(migrate(db.pool, directory)).rejects.toThrow('changed after it was applied')
  await db.close()
  await expect(open(dataDir)).rejects.toThrow(/9999_next, which this version does not know.*newer cronfire/)
})

async function emptySerializableDatabase() {
  const url = await createDatabase(await postgresUrl())
  await runSql(url, `ALTER DATABASE ${databaseName(url)} SET default_transaction_isolation = serializable`)
  return url
}

async function expectOneMigrator(url: string) {
  const nodes = await Promise.all(Array.from({ length: 5 }, () => open(url)))
  const { directory, write } = laterVersion()
  write('9998_table', 'CREATE TABLE added (n int)')
  write('9999_row', 'INSERT INTO added VALUES (1)')
  await Promise.all(nodes.map(({ pool }) => migrate(pool, directory)))
  expect(await runSql(url, 'SELECT n FROM added')).toEqual([{ n: 1 }])
  const locks = `SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
    WHERE locktype = 'advisory' AND datname = current_database()`
  expect(await runSql(url, locks)).toEqual([])
}

test.runIf(hasPostgres)('nodes that start together apply each migration once', async () => {
  await expectOneMigrator(await emptySerializableDatabase())
})

test.runIf(hasPostgres)('nodes that start together make their schema once', async () => {
  const url = `${await emptySerializableDatabase()}?schema=cron`
  await Promise.all(Array.from({ length: 5 }, () => open(url)))
  expect(await runSql(url, 'SELECT FROM cron."Lineage"')).toEqual([])
})

test.runIf(hasPgBouncer)('nodes that start together behind PgBouncer apply each migration once', async () => {
  const bouncer = await startPgBouncer(await emptySerializableDatabase(), { default_pool_size: 3 })
  onTestFinished(bouncer.stop)
  await expectOneMigrator(bouncer.url)
})
