import type { DestinationStream } from 'pino'
import { ensureFirstAdmin } from './commands/access/first-admin.ts'
import { parseSettings, type SettingsInput } from './config.ts'
import { Db } from './db/db.ts'
import { openDatabase } from './db/open-database.ts'
import { SecretUrls } from './domain/access/secret-urls.ts'
import { newToken } from './domain/access/tokens.ts'
import { SECOND } from './domain/time.ts'
import { Engine } from './engine/engine.ts'
import { Api } from './graphql/api.ts'
import { listen } from './http/listen.ts'
import { createLog } from './log.ts'
import type { Services } from './services.ts'
import { createCluster, ensureUrlKey, readCluster } from './store/cluster/cluster.ts'
import { registerActions } from './targets/action/actions.ts'
import type { ActionDefinition } from './targets/action/define-action.ts'
import { createAddressGuard } from './targets/webhook/guard.ts'
import { newSigningSecret } from './targets/webhook/signature.ts'
import { startTraces } from './traces/start.ts'

export interface ServerOptions extends SettingsInput {
  actions?: ActionDefinition[]
  /** Where log lines go, in place of standard error. */
  logDestination?: DestinationStream
  /** The embedded database has stopped for good, as on a full disk. The default throws, which ends the process. */
  onFatal?: (error: Error) => void
}

export interface App {
  url: string
  /** The first admin's token, unless another node made it. */
  adminToken: string | null
  /** Whether the scheduler was suspended at the start, as it is after a restore. */
  suspended: boolean
  services: Services
  engine: Engine
  api: Api
  stop(): Promise<void>
}

export const SUSPENDED_NOTICE = 'The scheduler is suspended, so nothing fires until you run: cronfire scheduler resume'

/** Wires one node together and starts it. */
export async function startApp({
  actions: definitions = [],
  logDestination,
  onFatal,
  ...given
}: ServerOptions): Promise<App> {
  const settings = parseSettings(given)
  const actions = registerActions(definitions)
  const log = createLog(settings.logLevel, logDestination)
  const database = await openDatabase(settings.databaseUrl ?? settings.dataDir, {
    onFatal,
    onError: (err) => log.warn({ err }, 'The database reported a problem'),
  })
  let http: Awaited<ReturnType<typeof listen>> | undefined
  try {
    const db = await Db.on(database)
    const guard = createAddressGuard(settings.webhookAllow)
    const tenantGuard = createAddressGuard(settings.tenantWebhookAllow, undefined, 'CRONFIRE_TENANT_WEBHOOK_ALLOW')
    const publicUrl = () => settings.publicUrl ?? http?.url ?? ''
    await createCluster(db, newSigningSecret())
    const secretUrls = new SecretUrls(await ensureUrlKey(db, newToken('')), publicUrl)
    const traces = await startTraces(log)
    if (traces) db.observers.add(traces.observe)
    const services: Services = { db, settings, log, actions, guard, tenantGuard, publicUrl, secretUrls, traces }
    const adminToken = await ensureFirstAdmin(services)
    const { suspended } = await readCluster(db)
    const engine = new Engine(services)
    const { oidcIssuer } = settings
    const sso = oidcIssuer
      ? new (await import('./sso/single-sign-on.ts')).SingleSignOn(services, oidcIssuer)
      : undefined
    const api = new Api(services, sso)
    // Listening comes first, so that a port in use fails the start before anything has fired.
    http = await listen(services, api)
    const { url, close } = http
    await engine.start()
    api.start()
    log.info({ url, node: db.nodeId, role: settings.role, database: database.kind }, 'Started')
    if (suspended) log.warn(SUSPENDED_NOTICE)

    let stopped: Promise<void> | undefined
    const stop = async () => {
      const deadline = AbortSignal.timeout(settings.drainSeconds * SECOND)
      await Promise.all([close(deadline), engine.stop(deadline)])
      await api.stop()
      await Promise.all([database.close(), traces?.stop()])
      log.info('Stopped')
    }
    return { url, adminToken, suspended, services, engine, api, stop: () => (stopped ??= stop()) }
  } catch (error) {
    await http?.close(AbortSignal.abort())
    await database.close()
    throw error
  }
}
