import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished, vi } from 'vitest'
import { apiOf } from './api.ts'

export const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))
export const PROCESS_TOKEN = 'process-admin-token'

/** Runs the built command line, with none of the caller's own settings or proxies. Killed when the test ends. */
export function runCronfire(args, { env = {}, cwd = undefined } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^CRONFIRE_|_PROXY$/i.test(name))
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...Object.fromEntries(inherited), ...env } })
  const output = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (data) => (output.stdout += data))
  child.stderr.setEncoding('utf8').on('data', (data) => (output.stderr += data))
  const exited = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }))
  const kill = (signal = 'SIGKILL') => {
    child.kill(signal)
    return exited
  }
  onTestFinished(async () => void (await kill()))
  return { child, output, exited, kill }
}

/** `cronfire serve` as its own process on `database` (see database.ts), and the API as its admin sees it. */
export async function startProcess(database, { env = {}, args = [] } = {}) {
  const settings = {
    CRONFIRE_PORT: '0',
    CRONFIRE_DATA_DIR: database.dataDir,
    CRONFIRE_DATABASE_URL: database.databaseUrl ?? '',
    CRONFIRE_ADMIN_TOKEN: PROCESS_TOKEN,
    CRONFIRE_WEBHOOK_ALLOW: '127.0.0.1',
    ...env,
  }
  const running = runCronfire(['serve', ...args], { env: settings })
  const address = () => {
    if (running.child.exitCode !== null) throw new Error(`The server did not start: ${running.output.stderr}`)
    return /http:\/\/\S+/.exec(running.output.stdout)?.[0]
  }
  // Compiling PGlite takes seconds of CPU, which a busy machine stretches past the usual wait.
  const url = await vi.waitUntil(address, { timeout: 90_000, interval: 20 })
  return { ...running, url, ...apiOf({ url }, settings.CRONFIRE_ADMIN_TOKEN) }
}
