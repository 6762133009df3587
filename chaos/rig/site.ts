import { execFile } from 'node:child_process'
import { rmSync } from 'node:fs'
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import type { Sql } from '../../src/db/db.ts'
import { openDatabase } from '../../src/db/open-database.ts'
import { shiftClock } from '../../test/support/clock.ts'
import { type Postgres, runSql, startPostgres } from '../../test/support/postgres.ts'
import { sleep, within } from '../wait.ts'
import { type Disk, mountDisk } from './disk.ts'
import { type DatabaseProxy, startProxy } from './proxy.ts'
import { type Receiver, startReceiver } from './receiver.ts'
import { RunnerProcess } from './runner.ts'
import { ServerNode } from './server-node.ts'

export const ADMIN_TOKEN = 'chaos-admin-token'
export const STALE_SECONDS = 3
const POSTGRES_NODES = 3
/** A node that has missed the hint looks for deleted tenants once a minute. */
const ERASURE_MS = 120_000

export type SiteName = 'postgres' | 'embedded'

/** One installation under test: a database on a disk of its own, its nodes, and a webhook receiver. */
export abstract class Site {
  readonly nodes: ServerNode[] = []
  readonly runner: RunnerProcess
  readonly actionLog: string
  readonly diskPath: string
  /** What went wrong outside the audit's evidence, such as a first start that never recovered. */
  readonly failures: string[] = []
  #clockOffset = 0

  protected constructor(
    readonly name: SiteName,
    readonly directory: string,
    readonly disk: Disk | null,
    readonly receiver: Receiver,
  ) {
    this.runner = new RunnerProcess(directory, this.nodes)
    this.actionLog = join(directory, 'actions.jsonl')
    this.diskPath = join(directory, 'disk')
  }

  /** Reaches the database itself, past the nodes. */
  abstract withSql<T>(work: (sql: Sql) => Promise<T>): Promise<T>

  /** Gives the nodes time to erase the deleted tenants. The audit finds what they leave. */
  abstract awaitErasure(): Promise<unknown>

  protected async hasErased(): Promise<boolean> {
    return (await this.withSql((sql) => sql.query('SELECT FROM "Tenant" WHERE key IS NULL'))).length === 0
  }

  /** The database's time. */
  now(): number {
    return Date.now() + this.#clockOffset
  }

  async shiftClock(ms: number): Promise<void> {
    await this.withSql((sql) => shiftClock(sql, ms))
    this.#clockOffset += ms
  }

  async ready(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.ready()))
  }

  async stopNodes(signal: NodeJS.Signals): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.stop(signal)))
  }

  /** Call once the nodes have stopped. */
  async close({ keepDatabase }: { keepDatabase: boolean }): Promise<void> {
    this.receiver.close()
    if (keepDatabase && this.disk) await cp(this.diskPath, join(this.directory, 'database'), { recursive: true })
    this.disk?.unmount()
  }

  protected addNode(settings: Record<string, string>): ServerNode {
    const name = `node-${this.nodes.length + 1}`
    const node = new ServerNode(name, join(this.directory, `${name}.log`), {
      CRONFIRE_ADMIN_TOKEN: ADMIN_TOKEN,
      CRONFIRE_WEBHOOK_ALLOW: '127.0.0.1',
      CRONFIRE_NODE_STALE_SECONDS: String(STALE_SECONDS),
      CRONFIRE_PUBLIC_URL: 'http://127.0.0.1',
      CRONFIRE_DRAIN_SECONDS: '1',
      CRONFIRE_CONFIG: fileURLToPath(new URL('actions.mjs', import.meta.url)),
      CHAOS_ACTION_LOG: this.actionLog,
      ...settings,
    })
    this.nodes.push(node)
    node.start()
    return node
  }
}

async function prepare(name: SiteName, root: string) {
  const directory = join(root, name)
  await mkdir(directory)
  await writeFile(join(directory, 'actions.jsonl'), '')
  return [name, directory, await mountDisk(join(directory, 'disk')), await startReceiver()] as const
}

/** Moves a new server's data to `path`, and leaves a link where the server looks for it. */
async function startPostgresOn(path: string): Promise<Postgres> {
  const postgres = await startPostgres({ settings: { max_wal_size: '128MB' } })
  await postgres.crash()
  await promisify(execFile)('mv', [postgres.dataDir, join(path, 'pgdata')])
  await symlink(join(path, 'pgdata'), postgres.dataDir)
  process.once('exit', () => rmSync(postgres.dataDir, { force: true }))
  await postgres.restart()
  return postgres
}

export class EmbeddedSite extends Site {
  readonly node = this.addNode({ CRONFIRE_DATA_DIR: this.diskPath })

  static async start(root: string): Promise<EmbeddedSite> {
    return new EmbeddedSite(...(await prepare('embedded', root)))
  }

  /** Looking means stopping the node, so it then gets one long turn. */
  async awaitErasure(): Promise<void> {
    await this.node.stop('SIGTERM')
    if (await this.hasErased()) return
    this.node.start()
    await this.node.ready()
    await sleep(ERASURE_MS / 4)
  }

  /** The node must be stopped: the embedded database has one owner at a time. */
  async withSql<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const { pool, close } = await openDatabase(this.diskPath)
    return work({ query: async (text, values) => (await pool.query(text, values)).rows }).finally(close)
  }
}

export class PostgresSite extends Site {
  readonly #proxies: DatabaseProxy[] = []

  private constructor(
    readonly postgres: Postgres,
    ...parts: Awaited<ReturnType<typeof prepare>>
  ) {
    super(...parts)
  }

  static async start(root: string): Promise<PostgresSite> {
    const parts = await prepare('postgres', root)
    const [, directory] = parts
    const postgres = await startPostgresOn(join(directory, 'disk'))
    const site = new PostgresSite(postgres, ...parts)
    for (let count = 0; count < POSTGRES_NODES; count++) {
      const proxy = await startProxy(postgres.url)
      site.addNode({ CRONFIRE_DATABASE_URL: proxy.url, CRONFIRE_DATA_DIR: join(directory, 'data') })
      site.#proxies.push(proxy)
    }
    return site
  }

  awaitErasure(): Promise<boolean> {
    return within(ERASURE_MS, () => this.hasErased(), 250)
  }

  proxyOf(node: ServerNode): DatabaseProxy {
    return this.#proxies[this.nodes.indexOf(node)] as DatabaseProxy
  }

  withSql<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return work({ query: (text, values) => runSql(this.postgres.url, text, values) })
  }

  override async close(options: { keepDatabase: boolean }): Promise<void> {
    for (const proxy of this.#proxies) proxy.close()
    await this.postgres.stop()
    await super.close(options)
  }
}
