// The TLS parameters of libpq: https://www.postgresql.org/docs/current/libpq-ssl.html
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { ConnectionOptions } from 'node:tls'

export type Tls = ConnectionOptions | false

type Parameters = Record<string, string | undefined>

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full']
const HOME_FILES = { sslrootcert: 'root.crt', sslcrl: 'root.crl', sslcert: 'postgresql.crt', sslkey: 'postgresql.key' }
/** Where OpenSSL finds the system's authorities. Node 20 knows only its own. */
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem']

const setting = (parameters: Parameters, name: string) =>
  parameters[name] || process.env[`PG${name.toUpperCase().replace('_', '')}`]

function read(name: string, path: string | undefined): Buffer | undefined {
  try {
    return path ? readFileSync(path) : undefined
  } catch (error) {
    throw new Error(`Cannot read ${name}: ${(error as Error).message}`)
  }
}

function fileOf(parameters: Parameters, name: keyof typeof HOME_FILES): Buffer | undefined {
  return read(name, setting(parameters, name) || [join(homedir(), '.postgresql', HOME_FILES[name])].find(existsSync))
}

function modeOf(parameters: Parameters): string {
  const root = setting(parameters, 'sslrootcert')
  const bySsl = parameters.ssl && (['0', 'false'].includes(parameters.ssl) ? 'disable' : 'verify-full')
  // Whoever names an authority does not want a connection without it.
  const mode = parameters.sslmode || bySsl || process.env.PGSSLMODE || (root ? 'verify-full' : 'prefer')
  if (!MODES.includes(mode)) throw new Error(`The database URL's sslmode must be one of ${MODES.join(', ')}`)
  if (root === 'system' && mode !== 'verify-full') {
    throw new Error(`sslrootcert=system needs sslmode=verify-full, not ${mode}: anyone can get such a certificate`)
  }
  // The driver cannot insist on channel binding, so the certificate must prove the server.
  const mustProve = setting(parameters, 'channel_binding') === 'require' && mode !== 'verify-ca'
  return mustProve ? 'verify-full' : mode
}

function trustOf(parameters: Parameters, mode: string): ConnectionOptions {
  const ca = setting(parameters, 'sslrootcert') === 'system' ? undefined : fileOf(parameters, 'sslrootcert')
  if (ca) {
    const anyName = mode !== 'verify-full' && { checkServerIdentity: () => undefined }
    return { ca, crl: fileOf(parameters, 'sslcrl'), ...anyName }
  }
  if (!mode.startsWith('verify')) return { rejectUnauthorized: false }
  // A public authority vouches for nothing but a name, so that is checked under verify-ca too.
  const system = read('SSL_CERT_FILE', process.env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync))
  // Naming any authority makes Node forget those that it was given.
  const extra = read('NODE_EXTRA_CA_CERTS', [process.env.NODE_EXTRA_CA_CERTS ?? ''].find(existsSync))
  return { ca: system && [system, extra ?? []].flat() }
}

/** The ways to connect that a URL's parameters, and libpq's variables, allow. The first is preferred. */
export function tlsChoices(parameters: Parameters): Tls[] {
  const mode = modeOf(parameters)
  if (mode === 'disable') return [false]
  const tls = {
    ...trustOf(parameters, mode),
    cert: fileOf(parameters, 'sslcert'),
    key: fileOf(parameters, 'sslkey'),
    passphrase: parameters.sslpassword,
  }
  if (mode === 'allow') return [false, tls]
  return mode === 'prefer' ? [tls, false] : [tls]
}
