import { realpathSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { inspect } from 'node:util'
import { Command, Option } from 'commander'
import { type App, type ServerOptions, SUSPENDED_NOTICE, startApp } from '../app.ts'
import { adminTokenPath } from '../commands/access/admin-token-file.ts'
import { flagOf, settingsSchema, variableOf } from '../config.ts'
import { SECOND } from '../domain/time.ts'
import { asOperatorCode, followOperatorCode, isInOperatorCode } from '../targets/action/operator-code.ts'

/** What a stop may take beyond the drain, should the database or an action not let go. */
const STOP_MARGIN_SECONDS = 4

interface Flags extends Record<string, string | boolean | undefined> {
  config?: string
  runner?: boolean
}

function parseFlags(argv: string[]): Flags {
  const command = new Command('cronfire serve').description('Serve the API and the dashboard, and run the scheduler')
  for (const [name, schema] of Object.entries(settingsSchema.shape)) {
    const fallback = String(schema.parse(undefined) ?? '')
    const help = `${schema.description}${fallback && ` (default: ${fallback})`}`
    const option = new Option(`${flagOf(name)} <value>`, help).env(variableOf(name))
    // Commander would take --no-proxy for the opposite of a --proxy.
    option.negate = false
    command.addOption(option)
  }
  command.addOption(
    new Option('--config <file>', 'A module whose default export lists actions').env(variableOf('config')),
  )
  command.option('--runner', 'Also run command targets on this machine')
  const flags = command.parse(argv, { from: 'user' }).opts()
  // Kubernetes and Docker's links set CRONFIRE_PORT to the address of a service named cronfire.
  if (command.getOptionValueSource('port') === 'env' && /^(tcp|udp|sctp):\/\//.test(flags.port)) delete flags.port
  return { ...standardProxySettings(), ...withoutBlanks(flags) }
}

/** A variable that is set but blank, as compose files leave them, is not set. */
const withoutBlanks = (flags: Flags): Flags =>
  Object.fromEntries(Object.entries(flags).filter(([, value]) => String(value ?? '').trim()))

/** Lower case wins, as it does for curl. */
function standardProxySettings(): Flags {
  const read = (name: string) => process.env[name]?.trim() || process.env[name.toUpperCase()]
  return withoutBlanks({ httpsProxy: read('https_proxy'), httpProxy: read('http_proxy'), noProxy: read('no_proxy') })
}

async function loadActions(file: string): Promise<ServerOptions['actions']> {
  followOperatorCode()
  const module = await asOperatorCode(() => import(pathToFileURL(resolve(file)).href)).catch((cause: Error) => {
    throw new Error(`CRONFIRE_CONFIG (--config): cannot load ${file}: ${cause.message}`)
  })
  const actions = module.actions ?? module.default?.actions ?? module.default
  if (!Array.isArray(actions))
    throw new Error(`CRONFIRE_CONFIG (--config): ${file} must export a list of actions as its default`)
  return actions
}

/**
 * An action's stray promise or timer must not take the other jobs down. Any other uncaught error may have left the
 * engine half working, so it ends the process, and another node or a restart takes over.
 */
function surviveStraysOf(config: string, log: App['services']['log']): void {
  const configUrl = pathToFileURL(realpathSync(config)).href
  const handle = (error: unknown) => {
    // Without the message, which may hold content.
    const frames =
      (error instanceof Error && error.stack?.split('\n').filter((line) => line.startsWith('    at '))) || []
    // Node forgets who queued a microtask that throws, so the stack counts too.
    const isStray = isInOperatorCode() || frames.some((frame) => frame.includes(configUrl))
    if (!isStray) fail(error instanceof Error ? String(error.stack) : inspect(error))
    log.error({ frames }, 'An error was thrown outside any action that could fail with it')
  }
  process.on('unhandledRejection', handle).on('uncaughtException', handle)
}

function greeting({ url, adminToken, services: { settings } }: App): string {
  if (settings.role === 'scheduler') return `cronfire is scheduling. Health and metrics are at ${url}\n`
  const lines = [`cronfire is listening on ${url}`, '', `  GraphQL     ${url}/graphql  (opens GraphiQL in a browser)`]
  if (adminToken && !settings.adminToken) {
    // Under a supervisor or in a container, the output is a log, where the token must not end up.
    const isForAPerson = process.stdout.isTTY || process.env.npm_lifecycle_event === 'start'
    lines.push(`  Dashboard   ${url}/${isForAPerson ? `#token=${adminToken}` : ''}`)
    lines.push(
      `  Sign in     send "Authorization: Bearer TOKEN"; the admin token is in ${adminTokenPath(settings.dataDir)}`,
    )
  } else {
    const token = settings.adminToken ? 'CRONFIRE_ADMIN_TOKEN' : 'the admin token of the node that started first'
    lines.push(`  Dashboard   ${url}/`, `  Sign in     send "Authorization: Bearer TOKEN", with ${token}`)
  }
  return `${lines.join('\n')}\n`
}

async function startLocalRunner({ url, adminToken, services: { settings, log } }: App) {
  if (!adminToken || settings.role === 'scheduler') {
    throw new Error('--runner needs a node that serves the API and knows the admin token')
  }
  const [{ createClient }, { startRunner }, { localRunnerToken }] = await Promise.all([
    import('../client/index.ts'),
    import('../runner/index.ts'),
    import('./runner-token.ts'),
  ])
  const token = await localRunnerToken(createClient({ url, token: adminToken }), settings.dataDir)
  const runner = startRunner({
    url,
    token,
    stateDirectory: process.env.CRONFIRE_STATE_DIR || join(settings.dataDir, 'commands'),
    onError: (err) => log.warn({ err }, 'The runner met a problem'),
  })
  runner.done.catch((err: unknown) => log.error({ err }, 'The runner has stopped'))
  return runner
}

async function run({ config, runner: withRunner, ...settings }: Flags): Promise<void> {
  // Heard from the start, and for good: npm passes on the Ctrl-C that the terminal has already sent.
  const signalled = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))
  const actions = config ? await loadActions(config) : []
  const app = await startApp({
    ...settings,
    actions,
    onFatal: (error) =>
      fail(`${error.message}: ${error.cause instanceof Error ? error.cause.message : 'no cause given'}`),
  })
  const {
    log,
    settings: { dataDir, drainSeconds, databaseUrl },
  } = app.services
  if (config) surviveStraysOf(config, log)
  // For the command line beside this server. A node on PostgreSQL may have no place to write, and needs none.
  const urlFile = join(dataDir, 'url')
  await mkdir(dataDir, { recursive: true, mode: 0o700 })
    .then(() => writeFile(urlFile, `${app.url}\n`))
    .catch((error: unknown) => (databaseUrl ? undefined : Promise.reject(error)))
  const runner = withRunner ? await startLocalRunner(app) : undefined
  process.stdout.write(greeting(app) + (app.suspended ? `\n${SUSPENDED_NOTICE}\n` : ''))

  await signalled
  setTimeout(
    () => fail('could not stop cleanly in time'),
    (drainSeconds * (runner ? 2 : 1) + STOP_MARGIN_SECONDS) * SECOND,
  )
  await runner?.stop({ graceSeconds: drainSeconds })
  await app.stop()
  await rm(urlFile, { force: true }).catch(() => {})
}

function fail(message: string): never {
  process.stderr.write(`cronfire: ${message}\n`)
  process.exit(1)
}

/** Ends the process itself, since an action may have left timers or sockets behind. */
export async function serve(argv: string[]): Promise<never> {
  await run(parseFlags(argv)).catch((error: Error) => fail(error.message))
  process.exit(0)
}
