import pg from 'pg'
import type { Backend, DatabaseOptions } from '../backend.ts'
import { hangUp, mayBeAboutTls } from '../driver.ts'
import { applySettings, inspect, PATIENCE_MS, requireWritable } from './session.ts'
import { type Address, readUrl } from './url.ts'

const CONNECT_TIMEOUT_MS = 10_000

/** Where the address allows two ways to connect, a client that is turned away makes the next take the other. */
function clientClass({ config, tls }: Address, onError: (error: unknown) => void) {
  let choice = 0
  return class extends pg.Client {
    readonly #choice = choice

    constructor({ pipeline }: pg.ClientConfig = {}) {
      super({
        keepAlive: true,
        keepAliveInitialDelayMillis: 10_000,
        fallback_application_name: 'cronfire',
        ...config,
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        ssl: tls[choice],
        pipeline,
      })
      // A lost connection emits more than once, and an event with no listener would end the process.
      this.on('error', () => {})
      // A new error, because the pool attaches the whole client to this one, and loggers would print it.
      this.once('error', ({ message }) => onError(new Error(`Lost a connection to PostgreSQL: ${message}`)))
    }

    /** The pool passes a callback. */
    override connect(callback?: (...outcome: never[]) => void): Promise<pg.Client> {
      const done = callback as ((error?: Error) => void) | undefined
      const connected = super.connect()
      connected.then(
        () => done?.(),
        (error: Error) => {
          if (mayBeAboutTls(error)) choice = (this.#choice + 1) % tls.length
          void hangUp(this)
          done?.(error)
        },
      )
      return connected
    }
  }
}

async function firstConnection(Client: new () => pg.Client, ways: number): Promise<pg.Client> {
  const causes: Error[] = []
  for (let tried = 0; tried < ways; tried++) {
    const outcome = await new Client().connect().catch((error: Error) => error)
    if (outcome instanceof pg.Client) return outcome
    // A name with several addresses fails with an AggregateError, which has no message of its own.
    causes.unshift(...(outcome instanceof AggregateError ? outcome.errors : [outcome]))
    if (!mayBeAboutTls(outcome)) break
  }
  const messages = new Set(causes.map(({ message }) => message))
  throw new Error(`Cannot connect to PostgreSQL (CRONFIRE_DATABASE_URL): ${[...messages].join('; ')}`)
}

/** Connects to a PostgreSQL server, directly or through a pooler in transaction mode. */
export async function openServer(url: string, { onError, onlyReads }: Required<DatabaseOptions>): Promise<Backend> {
  const address = readUrl(url)
  const Client = clientClass(address, onError)
  const first = await firstConnection(Client, address.tls.length)
  const server = await inspect(first).finally(() => hangUp(first))
  const { pooled, defaultSchema } = server
  const schema = address.schema ?? defaultSchema
  if (!schema) {
    throw new Error(
      "The role's search_path names no schema that it may use. Create that schema, or add ?schema=NAME to the URL.",
    )
  }

  const onConnect = async (client: pg.ClientBase) => {
    await applySettings(client as pg.Client, server, schema)
    if (!onlyReads) await requireWritable(client as pg.Client)
  }
  const pool = new pg.Pool({
    Client,
    onConnect,
    pipeline: pooled,
    max: 10,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  })
  pool.on('error', () => {}) // The client has reported it.
  return {
    kind: 'server',
    pool,
    schema,
    defaultSchema: defaultSchema && defaultSchema !== schema ? defaultSchema : undefined,
    pooled,
    patienceMs: PATIENCE_MS,
    async connect() {
      const client = await new Client({ pipeline: pooled }).connect()
      await onConnect(client).catch(async (error: unknown) => {
        await hangUp(client)
        throw error
      })
      return client
    },
    close: () => pool.end(),
  }
}
