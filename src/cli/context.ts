import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Client, CronfireError, createClient } from '../client/index.ts'
import { CliError } from './errors.ts'
import type { Io, Terminal } from './output/terminal.ts'

export interface GlobalOptions {
  json?: boolean
  url?: string
  dataDir?: string
  tenant?: string
}

/** What every command is given. The server is looked for at first use, as some commands need none. */
export interface Context {
  io: Io
  terminal: Terminal
  dataDir: string
  /** The key of the tenant that `client` acts in, if one was named. */
  tenant?: string
  readonly url: string
  readonly client: Client
  /** The same token, without that name. */
  readonly serviceClient: Client
}

export function createContext(io: Io, terminal: Terminal, options: GlobalOptions): Context {
  const dataDir = resolve(options.dataDir || io.env.CRONFIRE_DATA_DIR || '.cronfire')
  const tenant = (options.tenant ?? io.env.CRONFIRE_TENANT)?.trim()
  // A script's unset variable must not stand for the whole service.
  if (tenant === '') throw new CliError("--tenant or CRONFIRE_TENANT is empty. Give a tenant's key, or leave it out.")
  let client: Client | undefined

  function findUrl(): string {
    const url = options.url || io.env.CRONFIRE_URL || readDataFile(dataDir, 'url')
    if (url) return url
    throw new CronfireError(
      'NO_SERVER',
      `No server is running in ${dataDir}.\nStart one with "cronfire serve", name its directory with --data-dir, or set CRONFIRE_URL and CRONFIRE_TOKEN.`,
    )
  }

  function connect(tenant?: string): Client {
    const url = findUrl()
    return createClient({ url, token: findToken(io.env, dataDir, url), tenant, keepNumberSpelling: true })
  }

  return {
    io,
    terminal,
    dataDir,
    tenant,
    get url() {
      return findUrl()
    },
    get client() {
      client ??= connect(tenant)
      return client
    },
    get serviceClient() {
      return connect()
    },
  }
}

/** For a command that cannot be held to one tenant, and must not seem to be. */
export function refuseInTenant({ tenant }: Context, why: string): void {
  if (tenant) throw new CliError(why, 'Leave out --tenant and CRONFIRE_TENANT.')
}

/** The local admin's token never goes to another server. */
export function findToken(env: Io['env'], dataDir: string, url: string): string {
  const isLocal = () => url.replace(/(\/graphql)?\/*$/, '') === readDataFile(dataDir, 'url')
  const token = env.CRONFIRE_TOKEN || (isLocal() && (env.CRONFIRE_ADMIN_TOKEN || readDataFile(dataDir, 'admin-token')))
  if (token) return token
  throw new CronfireError('NO_TOKEN', `No token for ${url}.\nSet CRONFIRE_TOKEN.`)
}

export function readDataFile(dataDir: string, name: string): string | undefined {
  try {
    return readFileSync(join(dataDir, name), 'utf8').trim()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw error
  }
}
