import { randomBytes } from 'node:crypto'
import fc from 'fast-check'
import { beforeAll, describe, expect, test, vi } from 'vitest'
import { type Database, openDatabase } from '../../src/db/open-database.ts'
import { freshEmbedded, freshPostgres, hasPgBouncer, hasPostgres, postgresUrl } from '../support/database.ts'
import { databaseName, runSql, startPgBouncer } from '../support/postgres.ts'

async function foreignPostgres() {
  const { databaseUrl, drop } = await freshPostgres()
  const alter = `ALTER DATABASE ${databaseName(databaseUrl)} SET`
  await runSql(await postgresUrl(), `${alter} TimeZone = 'Pacific/Chatham'; ${alter} DateStyle = 'German'`)
  return { location: databaseUrl, drop }
}

const backends = {
  embedded: () => freshEmbedded().then(({ dataDir, drop }) => ({ location: dataDir, drop })),
  PostgreSQL: foreignPostgres,
  async PgBouncer() {
    const { location, drop } = await foreignPostgres()
    const bouncer = await startPgBouncer(location, { default_pool_size: 3 })
    return { location: bouncer.url, drop: () => bouncer.stop().then(drop) }
  },
}
const available = { embedded: true, PostgreSQL: hasPostgres, PgBouncer: hasPgBouncer }

for (const [name, create] of Object.entries(backends)) {
  describe.runIf(available[name])(name, () => {
    let db: Database
    const rows = async (sql: string, values?: unknown[]) => (await db.pool.query(sql, values)).rows

    beforeAll(async () => {
      vi.stubEnv('TZ', 'America/St_Johns')
      const { location, drop } = await create()
      db = await openDatabase(location)
      return () => db.close().then(drop)
    })

    test('an instant is written and read unchanged, whatever the zones of the host and the server', async () => {
      await rows('CREATE TABLE instants (at timestamptz(3))')
      const instants = fc.date({ min: new Date(0), max: new Date('9999-01-01'), noInvalidDate: true })
      const roundTrip = fc.asyncProperty(instants, async (at) => {
        await rows('DELETE FROM instants')
        await db.prisma.$executeRaw`INSERT INTO instants VALUES (${at})`
        await rows('INSERT INTO instants VALUES ($1)', [at])
        const sql = 'SELECT DISTINCT at, (extract(epoch FROM at) * 1000)::float8 AS ms FROM instants'
        expect(await rows(sql)).toEqual([{ at, ms: at.getTime() }])
        expect(await db.prisma.$queryRawUnsafe(sql)).toEqual([{ at, ms: at.getTime() }])
      })
      await fc.assert(roundTrip, { seed: 1, numRuns: 25 })
    })

    test('every text column sorts by bytes', async () => {
      const columns = await rows(`SELECT table_name, column_name, collation_name FROM information_schema.columns
        WHERE table_schema = 'public' AND udt_name IN ('text', '_text') AND table_name <> '_prisma_migrations'`)
      expect(columns).not.toEqual([])
      expect(columns.filter((column) => column.collation_name !== 'C')).toEqual([])
    })

    test('a statement that fails only as it commits rejects', async () => {
      await rows('CREATE TABLE deferred (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)')
      await expect(rows('INSERT INTO deferred VALUES ($1), ($1)', [1])).rejects.toMatchObject({ code: '23505' })
      expect(await rows('SELECT n FROM deferred')).toEqual([])
    })

    test('a dropped connection leaves no open transaction to the next one', async () => {
      await rows('CREATE TABLE abandoned (n int)')
      const client = await db.pool.connect()
      await client.query('BEGIN; INSERT INTO abandoned VALUES (1)')
      client.release(true)
      expect(await rows('SELECT n FROM abandoned')).toEqual([])
    })

    test('thousands of failed statements leave the database usable', async () => {
      const client = await db.pool.connect()
      for (let i = 0; i < 2000; i++) {
        await expect(client.query('SELECT 1 / $1::int', [0])).rejects.toMatchObject({ code: '22012' })
      }
      client.release()
      expect(await rows('SELECT 1 AS n')).toEqual([{ n: 1 }])
    })

    test('a 5 MB value passes both ways', async () => {
      const value = randomBytes(2_500_000).toString('hex')
      const [{ echo }] = await rows('SELECT $1::text AS echo', [value])
      expect(echo === value).toBe(true)
    })

    test('a 50,000-row result arrives whole and in order', async () => {
      const result = await rows('SELECT generate_series(0, 49999) AS n')
      expect(result.length).toBe(50_000)
      expect(result.every(({ n }, i) => n === i)).toBe(true)
    })
  })
}
