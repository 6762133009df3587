import { spawn } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Endpoint } from './api.ts'
import { options } from './options.ts'
import { printed, stop } from './process.ts'
import { profileFlags } from './profile.ts'
import type { Scope } from './scope.ts'
import { freshPostgres, type Store } from './stores.ts'

const BIN = join(import.meta.dirname, '../../dist/cli/main.js')

export interface Server extends Endpoint {
  pid: number
  stop(): Promise<void>
}

/** Runs the built server, as shipped. Without `postgres` it uses the embedded database in `directory`. */
export async function serve(scope: Scope, directory: string, postgres?: Store, env = {}): Promise<Server> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^CRONFIRE_|^OTEL_|_PROXY$/i.test(name))
  const child = spawn(process.execPath, [...(options.profile ? await profileFlags(scope) : []), BIN, 'serve'], {
    cwd: directory,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...Object.fromEntries(inherited),
      CRONFIRE_PORT: '0',
      CRONFIRE_WEBHOOK_ALLOW: '127.0.0.1',
      CRONFIRE_TENANT_WEBHOOK_ALLOW: '127.0.0.1',
      CRONFIRE_DATABASE_URL: postgres?.url,
      ...env,
    },
  })
  scope.defer(() => stop(child))
  let log = ''
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-4000)
  })
  child.once('close', (code) => code && console.error(`cronfire ended with code ${code}:\n${log}`))
  const url = await printed(child, /http:\/\/127\.0\.0\.1:\d+/)
  const token = (await readFile(join(directory, '.cronfire/admin-token'), 'utf8')).trim()
  return { url, token, pid: Number(child.pid), stop: () => stop(child) }
}

/** A new server on a new PostgreSQL. */
export async function startCronfire(scope: Scope, env: Record<string, string> = {}) {
  const postgres = await freshPostgres(scope)
  const directory = await scope.directory()
  return { ...(await serve(scope, directory, postgres, env)), postgres, directory }
}

export type Cronfire = Awaited<ReturnType<typeof startCronfire>>
