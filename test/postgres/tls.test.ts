import { execFileSync, spawnSync } from 'node:child_process'
import { chownSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { openBackend } from '../../src/db/open-database.ts'
import { eventually } from '../support/api.ts'
import { daemonDirectory, daemonUser } from '../support/daemon.ts'
import { postgresUrl, scratchDirectory } from '../support/database.ts'
import { runSql, startPostgres } from '../support/postgres.ts'
import { findNewerProgram, findProgram } from '../support/programs.ts'

const [psql, openssl] = [findNewerProgram('psql'), findProgram('openssl')]
const HOW = `SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END AS how FROM pg_stat_ssl WHERE pid = pg_backend_pid()`

async function ours(url) {
  const backend = await openBackend(url).catch(() => undefined)
  return backend ? (await backend.pool.query(HOW).finally(backend.close)).rows[0].how : 'refused'
}
const libpq = (url) => spawnSync(psql, ['-XAtwc', HOW, url], { encoding: 'utf8' }).stdout.trim() || 'refused'

describe.skipIf(!psql || !openssl)('TLS', () => {
  let directory: string
  let postgres: Awaited<ReturnType<typeof startPostgres>>
  const file = (name) => join(directory, name)
  const urlOf = (who, query) =>
    `postgres://${who}:${new URL(postgres.url).port}/postgres?${query.replaceAll('DIR', directory)}`

  beforeAll(async () => {
    directory = daemonDirectory('tls')
    const certify = (name, subject, ...more) => {
      const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', file(`${name}.key`)]
      const args = ['req', '-x509', ...key, '-out', file(`${name}.crt`), '-subj', `/CN=${subject}`, ...more]
      execFileSync(openssl, args, { stdio: 'ignore' })
    }
    const signed = ['-CA', file('ca.crt'), '-CAkey', file('ca.key')]
    certify('ca', 'ca')
    certify('other', 'other')
    certify('server', 'localhost', ...signed, '-addext', 'subjectAltName=DNS:localhost')
    certify('client', 'certified', ...signed)
    const user = daemonUser()
    if (user) chownSync(file('server.key'), user.uid, user.gid)
    const rules = ['hostssl all certified all cert', 'hostnossl all secure,certified all reject']
    writeFileSync(file('hba'), [...rules, 'hostssl all open all reject', 'host all all all trust'].join('\n'))
    const files = { ssl_cert_file: file('server.crt'), ssl_key_file: file('server.key'), ssl_ca_file: file('ca.crt') }
    postgres = await startPostgres({ settings: { ...files, hba_file: file('hba') } })
    await runSql(postgres.url, 'CREATE USER secure; CREATE USER open; CREATE USER certified')
    await setTls('on')
    return () => postgres.stop().then(() => rmSync(directory, { recursive: true }))
  })
  afterEach(() => void vi.unstubAllEnvs())

  async function setTls(value) {
    await runSql(postgres.url, `ALTER SYSTEM SET ssl = ${value}`)
    await postgres.restart()
  }

  test.each([
    ['postgres@localhost', '', 'tls'],
    ['postgres@localhost', 'sslmode=disable', 'plain'],
    ['postgres@localhost', 'sslmode=allow', 'plain'],
    ['secure@localhost', 'sslmode=allow', 'tls'],
    ['open@localhost', 'sslmode=prefer', 'plain'],
    ['open@localhost', 'sslmode=require', 'refused'],
    ['postgres@127.0.0.1', 'sslmode=require', 'tls'],
    ['postgres@127.0.0.1', 'sslmode=require&sslrootcert=DIR/ca.crt', 'tls'],
    ['postgres@localhost', 'sslmode=require&sslrootcert=DIR/other.crt', 'refused'],
    ['postgres@localhost', 'sslmode=require&channel_binding=require', 'refused'],
    ['postgres@localhost', 'sslmode=verify-ca', 'refused'],
    ['postgres@127.0.0.1', 'sslmode=verify-ca&sslrootcert=DIR/ca.crt', 'tls'],
    ['postgres@127.0.0.1', 'sslmode=verify-full&sslrootcert=DIR/ca.crt', 'refused'],
    ['postgres@localhost', 'sslmode=verify-full&sslrootcert=DIR/ca.crt', 'tls'],
    ['postgres@localhost', 'sslmode=verify-full', 'refused'],
    ['postgres@localhost', 'sslmode=requre', 'refused'],
    ['postgres@localhost', 'sslrootcert=system', 'refused'],
    ['postgres@localhost', 'sslrootcert=system', 'tls', { SSL_CERT_FILE: 'DIR/ca.crt' }],
    ['postgres@127.0.0.1', 'sslrootcert=system', 'refused', { SSL_CERT_FILE: 'DIR/ca.crt' }],
    ['postgres@localhost', 'sslrootcert=system&sslmode=require', 'refused', { SSL_CERT_FILE: 'DIR/ca.crt' }],
    ['postgres@localhost', '', 'tls', { PGSSLMODE: 'require' }],
    ['postgres@localhost', 'sslmode=require', 'refused', { PGSSLROOTCERT: 'DIR/other.crt' }],
    ['certified@localhost', 'sslmode=require', 'refused'],
    ['certified@localhost', 'sslmode=require&sslcert=DIR/client.crt&sslkey=DIR/client.key', 'tls'],
  ])('%s?%s is %s, as in psql (%j)', async (who, query, expected, env = {}) => {
    vi.stubEnv('HOME', directory)
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value.replace('DIR', directory))
    expect([libpq(urlOf(who, query)), await ours(urlOf(who, query))]).toEqual([expected, expected])
  })

  test('a root certificate in the home directory is in force, as in psql', async () => {
    const home = scratchDirectory()
    mkdirSync(join(home, '.postgresql'))
    copyFileSync(file('other.crt'), join(home, '.postgresql/root.crt'))
    vi.stubEnv('HOME', home)
    const url = urlOf('postgres@localhost', 'sslmode=require')
    expect([libpq(url), await ours(url)]).toEqual(['refused', 'refused'])
  })

  test('require never goes without TLS, and a named file must exist', async () => {
    const url = `${await postgresUrl()}?sslmode=require`
    await expect(openBackend(url)).rejects.toThrow('does not support SSL')
    await expect(openBackend(`${url}&sslrootcert=${file('absent')}`)).rejects.toThrow('Cannot read sslrootcert')
  })

  test('prefer goes on when the server gives up TLS', async () => {
    const backend = await openBackend(urlOf('postgres@localhost', 'sslmode=prefer'), { onError() {} })
    await setTls('off')
    await eventually(async () => expect((await backend.pool.query(HOW)).rows).toEqual([{ how: 'plain' }]))
    await backend.close()
    await setTls('on')
  })
})
