// Throw-away servers for the tests, the benchmark and the fault harness. Nothing here may import vitest.
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import pg from 'pg'
import { daemonDirectory, daemonUser, freePort, startDaemon } from './daemon.ts'
import { findPgBouncer, findPostgres } from './programs.ts'

export interface PostgresOptions {
  /** Off unless asked for. A killed process loses nothing either way, but a benchmark needs it on. */
  fsync?: boolean
  settings?: Record<string, string | number>
  /** The directory of another version's programs. */
  bin?: string
  /** The URL of a server to copy and follow. */
  standbyOf?: string
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>

/** Runs one statement on a connection of its own. */
export async function runSql(url: string, sql: string, values?: unknown[]) {
  const client = new pg.Client(url)
  await client.connect()
  try {
    return (await client.query(sql, values)).rows
  } finally {
    await client.end()
  }
}

export const databaseName = (url: string) => new URL(url).pathname.slice(1)

/** Returns the new database's URL. `clauses` follow CREATE DATABASE and its name. */
export async function createDatabase(serverUrl: string, clauses = '') {
  const name = `db_${randomUUID().replaceAll('-', '')}`
  await runSql(serverUrl, `CREATE DATABASE ${name} ${clauses}`)
  return new URL(`/${name}`, serverUrl).href
}

export async function startPostgres({
  fsync = false,
  settings = {},
  bin = findPostgres(),
  standbyOf,
}: PostgresOptions = {}) {
  if (!bin) throw new Error('initdb was not found on the PATH or through pg_config. Install PostgreSQL 15 or later.')
  const dataDir = daemonDirectory('postgres')
  const initdb = ['-D', dataDir, '-U', 'postgres', '--auth=trust', '--encoding=UTF8', '--locale=C', '--no-sync']
  const copy = ['-D', dataDir, '-d', `${standbyOf}`, '--write-recovery-conf', '--checkpoint=fast', '--no-sync']
  await promisify(execFile)(join(bin, standbyOf ? 'pg_basebackup' : 'initdb'), standbyOf ? copy : initdb, {
    ...daemonUser(),
    cwd: dataDir,
  })

  const port = await freePort()
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', fsync, ...settings }
  const args = ['-D', dataDir, ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])]
  const start = () => startDaemon(join(bin, 'postgres'), args, 'database system is ready to accept')
  let end = await start()

  return {
    url,
    dataDir,
    createDatabase: (clauses?: string) => createDatabase(url, clauses),
    /** Ends every server process at once, with no checkpoint: the next start recovers from the WAL. */
    crash: () => end('SIGQUIT'),
    /** Starts again on the same port and data, after a clean shutdown if it is still running. */
    async restart() {
      await end('SIGINT')
      end = await start()
    },
    /** Stops for good and deletes the data. */
    async stop() {
      await end('SIGQUIT')
      await rm(dataDir, { recursive: true, force: true })
    },
  }
}

/** Puts PgBouncer, in transaction mode, in front of the database at `url`. */
export async function startPgBouncer(url: string, settings: Record<string, string | number> = {}) {
  const program = findPgBouncer()
  if (!program) throw new Error('pgbouncer was not found on the PATH')
  const directory = daemonDirectory('pgbouncer')
  const server = new URL(url)
  const port = await freePort()
  const all = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'any',
    pool_mode: 'transaction',
    // Moves each client from one server connection to the next, which shows any reliance on a session.
    server_round_robin: 1,
    ...settings,
  }
  const lines = [
    '[databases]',
    `${databaseName(url)} = host=${server.hostname} port=${server.port} user=${server.username}`,
    '[pgbouncer]',
    ...Object.entries(all).map(([name, value]) => `${name} = ${value}`),
  ]
  const file = join(directory, 'pgbouncer.ini')
  await writeFile(file, `${lines.join('\n')}\n`)
  const end = await startDaemon(program, [file], 'process up')

  return {
    url: Object.assign(new URL(url), { hostname: '127.0.0.1', port }).href,
    async stop() {
      await end('SIGQUIT')
      await rm(directory, { recursive: true, force: true })
    },
  }
}
