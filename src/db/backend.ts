import type pg from 'pg'

export interface DatabaseOptions {
  /** The embedded database has stopped for good. The default throws, which ends the process. */
  onFatal?: (error: Error) => void
  /** Recoverable background errors: a lost connection, failed maintenance. */
  onError?: (error: unknown) => void
  maintenanceIntervalMs?: number
  /** Nothing will be written, so a standby will do. */
  onlyReads?: boolean
}

/** A running database, embedded or on a server. */
export interface Backend {
  kind: 'embedded' | 'server'
  pool: pg.Pool
  /** Where the tables are. Every statement has this, and nothing else, as its search path. */
  schema: string
  /** The first schema of the role's own search path, where that is not `schema`. */
  defaultSchema?: string
  /** Whether a pooler stands in between, which keeps neither prepared statements nor LISTEN. */
  pooled: boolean
  /** After a failover a connection can go silent without closing, and TCP would wait a quarter of an hour for it. */
  patienceMs?: number
  /** On a server only: a connection outside the pool, which the caller ends. */
  connect?: () => Promise<pg.Client>
  close(): Promise<void>
}
