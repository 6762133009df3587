import type { MissedPolicy, OverlapPolicy } from '../generated/graphql.ts'

/** The options of `add` and `edit`. Durations are in seconds. */
export interface JobFlags {
  cron?: string
  every?: number
  in?: number
  at?: string
  tz?: string
  start?: string
  end?: string

  command?: string
  webhook?: string
  message?: string
  prompt?: string
  action?: string
  workflow?: string
  agent?: string
  env?: string[]
  stdin?: string
  method?: string
  header?: string[]
  timeout?: number
  payload?: unknown
  input?: unknown
  conversation?: string

  overlap?: OverlapPolicy
  missed?: MissedPolicy
  jitter?: number
  policy?: string[]
  maxRuns?: number
  expires?: string

  key?: string
  label?: string[]
  dryRun?: boolean
  /** Options to take back, such as `timeout` or `env:NAME`. */
  unset?: string[]
}

/** The names in `--unset option:NAME`. */
export function unsetNames({ unset = [] }: JobFlags, option: string): string[] {
  return unset.filter((item) => item.startsWith(`${option}:`)).map((item) => item.slice(option.length + 1))
}
