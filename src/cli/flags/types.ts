/** The options of `add` and `edit`. Durations are in seconds. */
export interface JobFlags {
  /** Those of targets and the policy, as derived.ts lists them. */
  [key: string]: unknown

  cron?: string
  rule?: string
  dialect?: 'STANDARD' | 'QUARTZ' | 'EVENTBRIDGE'
  every?: number
  in?: number
  at?: string
  tz?: string
  start?: string
  end?: string

  except?: string[]
  exceptPeriod?: string[]
  shift?: 'NONE' | 'PREVIOUS_DAY' | 'NEXT_DAY'

  templates?: boolean
  policy?: string[]
  maxRuns?: number
  expires?: string

  description?: string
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
