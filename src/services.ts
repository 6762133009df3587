import type { Logger } from 'pino'
import type { Settings } from './config.ts'
import type { Db } from './db/db.ts'
import type { Actions } from './targets/actions.ts'
import type { AddressGuard } from './webhook/index.ts'

/** What every layer of one server shares. */
export interface Services {
  db: Db
  settings: Settings
  log: Logger
  actions: Actions
  guard: AddressGuard
}
