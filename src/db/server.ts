import pg from 'pg'
import type { Backend } from './backend.ts'

const OLDEST_VERSION = 15

declare module 'pg' {
  interface Client {
    getStartupConf(): Record<string, string>
  }
}

function clientClass(onError: (error: unknown) => void) {
  return class extends pg.Client {
    constructor(config?: pg.ClientConfig) {
      super(config)
      // A lost connection emits more than once, and an event with no listener would end the process.
      this.on('error', () => {})
      // A new error, because the pool attaches the whole client to this one, and loggers would print it.
      this.once('error', ({ message }) => onError(new Error(`Lost a connection to PostgreSQL: ${message}`)))
    }

    // Prisma's adapter takes every timestamp for ISO in UTC, whatever its offset. PgBouncer carries
    // these two parameters from one transaction to the next, which it does not do for `options`.
    override getStartupConf() {
      return { ...super.getStartupConf(), TimeZone: 'UTC', DateStyle: 'ISO' }
    }
  }
}

/** A password with a bare `/`, `?` or `#` would be read, and so printed, as a host or a database name. */
function checkUrl(url: string): void {
  const isWellFormed = /^postgres(ql)?:\/\/[^/?#]*(\/[^?#@]*)?(\?[^=#@]*(=[^#]*)?)?$/i.test(url)
  if (isWellFormed) return
  throw new Error(
    'The database URL must look like postgres://user:password@host:5432/database, ' +
      'with any / ? # or @ in a part percent-encoded',
  )
}

async function checkServer(pool: pg.Pool): Promise<void> {
  const { rows } = await pool
    .query<{ version: string; encoding: string }>(
      `SELECT current_setting('server_version') AS version, current_setting('server_encoding') AS encoding`,
    )
    .catch((cause: Error) => {
      // A name with several addresses fails with an AggregateError, which has no message of its own.
      const causes: Error[] = cause instanceof AggregateError ? cause.errors : [cause]
      throw new Error(
        `Cannot connect to PostgreSQL (CRONFIRE_DATABASE_URL): ${causes.map(({ message }) => message).join('; ')}`,
      )
    })
  for (const { version, encoding } of rows) {
    if (Number.parseInt(version, 10) < OLDEST_VERSION) {
      throw new Error(`The server runs PostgreSQL ${version}, and cronfire needs ${OLDEST_VERSION} or later`)
    }
    if (encoding !== 'UTF8') {
      throw new Error(`The database's encoding is ${encoding}. Create one with ENCODING 'UTF8' for cronfire.`)
    }
  }
}

/** Connects to a PostgreSQL server, directly or through a pooler in transaction mode. */
export async function openServer(connectionString: string, onError: (error: unknown) => void): Promise<Backend> {
  checkUrl(connectionString)
  const Client = clientClass(onError)
  const config: pg.ClientConfig = {
    connectionString,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: 'cronfire',
  }
  const pool = new pg.Pool({ ...config, Client, max: 10 })
  pool.on('error', () => {}) // The client has reported it.
  await checkServer(pool).catch(async (error: unknown) => {
    await pool.end()
    throw error
  })
  return {
    kind: 'server',
    pool,
    async connect() {
      const client = new Client(config)
      await client.connect()
      return client
    },
    close: () => pool.end(),
  }
}
