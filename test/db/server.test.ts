import { inspect } from 'node:util'
import { describe, expect, onTestFinished, test } from 'vitest'
import { openDatabase } from '../../src/db/open-database.ts'
import { freePort } from '../support/daemon.ts'
import { hasPostgres, postgresUrl } from '../support/database.ts'
import { createDatabase, databaseName, runSql, startPostgres } from '../support/postgres.ts'
import { open } from './open.ts'

test.each([
  [
    'postgres://me:hunter2@127.0.0.1:PORT/db',
    'Cannot connect to PostgreSQL (CRONFIRE_DATABASE_URL): connect ECONNREFUSED 127.0.0.1',
  ],
  ['postgres://me:hunter2@localhost:PORT/db', 'Cannot connect to PostgreSQL (CRONFIRE_DATABASE_URL): connect E'],
  ['postgres://me:hunter2@127.0.0.1:port/db', 'Invalid URL'],
  ['postgres://localhost:PORT/hunter2@127.0.0.1/db', 'percent-encoded'],
  ['postgres://localhost:PORT#hunter2@127.0.0.1/db', 'percent-encoded'],
  ['postgres://localhost:PORT?hunter2@127.0.0.1/db', 'percent-encoded'],
  ['postgres:/me:hunter2@127.0.0.1:PORT/db', 'must look like postgres://'],
  ['postgres://me:hunter2@127.0.0.1:PORT,127.0.0.1:PORT/db', 'names several hosts'],
  ['postgres://me:hunter2@/db?host=127.0.0.1,127.0.0.1&port=PORT', 'names several hosts'],
  ['postgres://me:hunter2@127.0.0.1:PORT/db?sslmode=on', 'sslmode must be one of'],
  [`postgres://me:hunter2@127.0.0.1:PORT/db?schema=${'x'.repeat(64)}`, '63 bytes'],
  ['mysql://me:hunter2@127.0.0.1:PORT/db', 'must look like postgres://'],
])('the error for %s names the cause and not the password', async (url, cause) => {
  const error = await openDatabase(url.replaceAll('PORT', `${await freePort()}`)).catch((error) => error)
  expect(error.message).toContain(cause)
  expect(inspect(error, { depth: null, showHidden: true })).not.toContain('hunter2')
})

describe.runIf(hasPostgres)('a server', () => {
  test('whose database is not in UTF-8 is refused', async () => {
    const url = await createDatabase(await postgresUrl(), `TEMPLATE template0 ENCODING 'LATIN1'`)
    await expect(openDatabase(url)).rejects.toThrow("The database's encoding is LATIN1")
  })

  test('that reports a version before 15 is refused', async () => {
    const url = await createDatabase(await postgresUrl())
    await runSql(
      url,
      `CREATE FUNCTION public.current_setting(name text) RETURNS text
         RETURN CASE name WHEN 'server_version' THEN '14.9' ELSE pg_catalog.current_setting(name) END;
       ALTER DATABASE ${databaseName(url)} SET search_path = public, pg_catalog`,
    )
    await expect(openDatabase(url)).rejects.toThrow('PostgreSQL 14.9, and cronfire needs 15 or later')
  })

  test('that crashes is reported for idle, checked-out and dedicated connections, and used again later', async () => {
    const postgres = await startPostgres()
    onTestFinished(postgres.stop)
    const errors: unknown[] = []
    const db = await open(postgres.url.replace('@', ':hunter2@'), { onError: (error) => errors.push(error) })
    const checkedOut = await db.pool.connect()
    await db.connect?.()
    await db.pool.query('CREATE TABLE kept AS SELECT 1 AS n')

    await postgres.crash()
    await expect.poll(() => errors.length).toBe(3)
    expect(inspect(errors, { depth: null, showHidden: true })).not.toContain('hunter2')
    await expect(checkedOut.query('SELECT 1')).rejects.toThrow('not queryable')
    checkedOut.release()

    await postgres.restart()
    expect(await db.prisma.$queryRaw`SELECT n FROM kept`).toEqual([{ n: 1 }])
  })
})
