import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { type Database, openDatabase } from '../../src/db/open-database.ts'
import { freshEmbedded } from '../support/database.ts'

let db: Database
let wal: string
const rows = async (sql: string) => (await db.pool.query(sql)).rows
const visits = async (table: string) => {
  const [counts] = await rows(`SELECT vacuum_count::int AS vacuums, analyze_count::int AS analyses
    FROM pg_stat_user_tables WHERE relid = '${table}'::regclass`)
  return counts
}

beforeAll(async () => {
  const { dataDir, drop } = await freshEmbedded()
  const errors: unknown[] = []
  wal = join(dataDir, 'pgdata', 'pg_wal')
  db = await openDatabase(dataDir, { maintenanceIntervalMs: 10, onError: (error) => errors.push(error) })
  return async () => {
    await db.close().then(drop)
    expect(errors).toEqual([])
  }
})

test('a table is vacuumed and analysed when much of it has changed, and otherwise left alone', async () => {
  await rows(`CREATE TABLE quiet AS SELECT generate_series(1, 10); DELETE FROM quiet;
    CREATE TABLE "Busy" AS SELECT generate_series(1, 500); DELETE FROM "Busy"`)
  await expect.poll(() => visits('"Busy"')).toEqual({ vacuums: 1, analyses: 1 })
  expect(await visits('quiet')).toEqual({ vacuums: 0, analyses: 0 })
})

test("a table of the engine's is vacuumed for a single dead row", async () => {
  await rows('CREATE SCHEMA scratch; CREATE TABLE scratch."Task" AS SELECT 1; DELETE FROM scratch."Task"')
  await expect.poll(() => visits('scratch."Task"')).toEqual({ vacuums: 1, analyses: 0 })
})

test('the WAL on disk stays bounded while ever more is written', async () => {
  const sinceCheckpoint = async () =>
    Number((await rows('SELECT pg_current_wal_insert_lsn() - redo_lsn AS n FROM pg_control_checkpoint()'))[0].n)
  // Each switch uses up a 16 MB segment, without the wait for 16 MB of rows.
  for (let segment = 0; segment < 20; segment++) {
    await rows(`SELECT pg_logical_emit_message(true, 'test', ''), pg_switch_wal()`)
    await expect.poll(sinceCheckpoint).toBeLessThan(40e6)
  }
  expect(readdirSync(wal).filter((name) => /^[0-9A-F]{24}$/.test(name)).length).toBeLessThanOrEqual(8)
})
