import type pg from 'pg'

/** A running database, embedded or on a server. */
export interface Backend {
  kind: 'embedded' | 'server'
  pool: pg.Pool
  /** On a server only: a connection outside the pool, which the caller ends. */
  connect?: () => Promise<pg.Client>
  close(): Promise<void>
}
