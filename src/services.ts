import type { Logger } from 'pino'
import type { Settings } from './config.ts'
import type { TargetServices } from './targets/handler.ts'
import type { Traces } from './traces/traces.ts'

/** What every layer of one server shares. */
export interface Services extends TargetServices {
  settings: Settings
  log: Logger
  /** Only if the `OTEL_*` variables ask for them. */
  traces?: Traces
}
