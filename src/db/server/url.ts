import type pg from 'pg'
import { parse } from 'pg-connection-string'
import { type Tls, tlsChoices } from './tls.ts'

const MAX_NAME_BYTES = 63

export interface Address {
  config: pg.ClientConfig
  /** The ways to connect, in the order to try them. */
  tls: Tls[]
  schema: string | undefined
}

/** A password with a bare `/`, `?` or `#` would be read, and so printed, as a host or a database name. */
const WELL_FORMED = /^(postgres(?:ql)?:\/\/(?:[^/?#]*@)?([^/?#@]*)(?:\/[^?#@]*)?)(\?[^=#@]*(?:=[^#]*)?)?$/i

export function readUrl(url: string): Address {
  const [, base, hosts = '', query] = WELL_FORMED.exec(url) ?? []
  if (!base) {
    throw new Error(
      'The database URL must look like postgres://user:password@host:5432/database, ' +
        'with any / ? # or @ in a part percent-encoded',
    )
  }
  const { schema, ...parameters } = Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value))
  const host = parameters.host || hosts || process.env.PGHOST || ''
  if (host.includes(',')) {
    throw new Error(
      'The database URL names several hosts, and cronfire takes one. ' +
        "Give an address that follows the primary: your provider's writer endpoint, a DNS name, HAProxy or PgBouncer.",
    )
  }
  if (schema && Buffer.byteLength(schema) > MAX_NAME_BYTES) {
    throw new Error(`The database URL's schema is longer than PostgreSQL's limit of ${MAX_NAME_BYTES} bytes`)
  }
  // The parameters stay away from the parser, whose idea of sslmode is not that of libpq.
  const config = { ...parse(base), ...parameters } as pg.ClientConfig
  const isSocket = /^(\/|%2f)/i.test(host)
  return {
    config: { ...config, enableChannelBinding: parameters.channel_binding === 'require' },
    tls: isSocket ? [false] : tlsChoices(parameters),
    schema,
  }
}
