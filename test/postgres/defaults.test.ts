import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { open } from '../db/open.ts'
import { hasPgBouncer, scratchDirectory } from '../support/database.ts'
import { emptyDatabase } from '../support/nodes.ts'
import { databaseName, runSql, startPgBouncer, startPostgres } from '../support/postgres.ts'
import { findNewerProgram } from '../support/programs.ts'
import { startServer } from '../support/server.ts'

const newerInitdb = findNewerProgram('initdb')

const setDefaults = (url, defaults) =>
  runSql(url, defaults.map((setting) => `ALTER DATABASE ${databaseName(url)} SET ${setting}`).join(';'))

async function serve(url, pooled) {
  const bouncer = pooled && (await startPgBouncer(url))
  if (bouncer) onTestFinished(bouncer.stop)
  return startServer({ database: { dataDir: scratchDirectory(), databaseUrl: bouncer ? bouncer.url : url } })
}

for (const pooled of [false, true]) {
  test.skipIf(pooled && !hasPgBouncer)(`a database's own defaults change nothing (pooled: ${pooled})`, async () => {
    const { databaseUrl } = await emptyDatabase()
    await setDefaults(databaseUrl, [
      `default_transaction_isolation = 'repeatable read'`,
      'lock_timeout = 1',
      'statement_timeout = 500',
      'synchronous_commit = off',
      'standard_conforming_strings = off',
      'array_nulls = off',
      'extra_float_digits = -10',
    ])
    const node = await serve(databaseUrl, pooled)
    const { db } = node.app.services

    await Promise.all(Array.from({ length: 40 }, () => node.createJob()))
    await Promise.all(Array.from({ length: 20 }, () => node.app.engine.membership.beat()))

    const probe = `SELECT current_setting('transaction_isolation') AS isolation, '\\n' AS backslash,
      current_setting('synchronous_commit') AS durable, ('{NULL}'::text[])[1] AS nothing, 1234567.25::float8 AS float
      FROM pg_sleep(0.6)`
    const row = { isolation: 'read committed', backslash: '\\n', durable: 'on', nothing: null, float: 1234567.25 }
    const ways = [db.query(probe), db.transaction((tx) => tx.query(probe)), db.prisma.$queryRawUnsafe(probe)]
    expect(await Promise.all(ways)).toEqual([[row], [row], [row]])
    expect(node.logs.filter(({ err }) => err)).toEqual([])
  })

  test.skipIf(!newerInitdb || (pooled && !hasPgBouncer))(`no timeout ends a session (pooled: ${pooled})`, async () => {
    const postgres = await startPostgres({ bin: dirname(newerInitdb) })
    onTestFinished(postgres.stop)
    const url = await postgres.createDatabase()
    await (await open(url)).close()
    const timeouts = ['transaction_timeout', 'idle_in_transaction_session_timeout', !pooled && 'idle_session_timeout']
    await setDefaults(
      url,
      timeouts.filter(Boolean).map((name) => `${name} = '1s'`),
    )
    const node = await serve(url, pooled)
    const presence = () => node.sql(`SELECT pid FROM pg_stat_activity WHERE application_name = 'cronfire presence'`)
    const before = await presence()

    await sleep(1500)

    expect(before).toHaveLength(1)
    expect(await presence()).toEqual(before)
    expect(node.logs.filter(({ err }) => err)).toEqual([])
  })
}

test('a database that was made read-only is refused by name', async () => {
  const { databaseUrl } = await emptyDatabase()
  await setDefaults(databaseUrl, ['default_transaction_read_only = on'])
  await expect(open(databaseUrl)).rejects.toThrow('default_transaction_read_only')
})
