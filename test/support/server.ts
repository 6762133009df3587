import { inject, onTestFinished } from 'vitest'
import { startApp } from '../../src/app.ts'
import { prune } from '../../src/engine/upkeep/prune.ts'
import { apiOf } from './api.ts'
import { shiftClock } from './clock.ts'
import { freshPostgres } from './database.ts'
import { keptEmbedded } from './kept-database.ts'

export const ADMIN_TOKEN = 'test-admin-token'

/** An empty database of the project's kind, for servers in this process, until the test ends. */
export async function testDatabase() {
  const database = await (inject('backend') === 'postgres' ? freshPostgres() : keptEmbedded())
  onTestFinished(database.drop)
  return database
}

/**
 * A real server in this process, on an empty database of the project's kind, stopped when the test ends.
 * It is also the API as its admin sees it. Pass another server's `database` to add a node to it.
 */
export async function startServer({ database: shared = undefined, ...options } = {}) {
  const database = shared ?? (await testDatabase())
  const logs = []
  const start = (more = {}) =>
    startApp({
      port: 0,
      dataDir: database.dataDir,
      databaseUrl: database.databaseUrl,
      adminToken: ADMIN_TOKEN,
      webhookAllow: ['127.0.0.1'],
      drainSeconds: 0,
      logDestination: { write: (line) => logs.push(JSON.parse(line)) },
      ...options,
      ...more,
    })
  let app = await start()
  onTestFinished(() => app.stop())

  async function move(ms, { wasUp }) {
    const { db } = app.services
    const [{ outages }] = await db.query('SELECT outages::text FROM "Cluster"')
    await shiftClock(db, ms)
    await app.engine.membership.beat()
    if (wasUp) {
      // The beat took the jump for an outage, which would excuse an agent's silence.
      await db.query('UPDATE "Cluster" SET outages = $1, "apiSeenAt" = cronfire_now()', [outages])
      await db.query('UPDATE "Task" SET "checkAt" = cronfire_now() WHERE "checkAt" IS NOT NULL')
    }
    app.engine.wake()
  }

  const address = {
    get url() {
      return app.url
    },
  }
  return {
    ...apiOf(address, ADMIN_TOKEN),
    database,
    logs,
    get url() {
      return app.url
    },
    get app() {
      return app
    },
    as: (token) => apiOf(address, token),
    sql: (text, values = undefined) => app.services.db.query(text, values),
    now: () => app.services.db.clock.now(),
    /** An ISO time `ms` from the server's now. */
    inMs: (ms) => new Date(app.services.db.clock.nowMs() + ms).toISOString(),
    /** Time passes with the server up. Occurrences in between still count as missed. */
    advance: (ms) => move(ms, { wasUp: true }),
    advanceTo: (time) => move(Math.max(0, +new Date(time) - app.services.db.clock.nowMs()), { wasUp: true }),
    /** Time passes with no server up. */
    downFor: (ms) => move(ms, { wasUp: false }),
    /** One whole pass of retention. The server's own passes end first, as this one would skip the rows that they hold. */
    async prune() {
      await app.engine.retention.stop()
      await prune(app.services)
    },
    stop: () => app.stop(),
    async restart(more = {}) {
      await app.stop()
      app = await start(more)
    },
  }
}
