import { CliError } from '../errors.ts'
import { readInstant } from '../instant.ts'
import type { ScheduleSpec } from '../jobs-file/schema.ts'
import { exactDuration, localZone } from '../output/time.ts'
import type { JobFlags } from './types.ts'

/** The schedule that the flags make of `current`, or undefined if they say nothing about it. */
export function scheduleFrom(flags: JobFlags, current: ScheduleSpec = {}): ScheduleSpec | undefined {
  const { cron, every, at, tz, start, end, unset = [] } = flags
  const zone = tz ?? localZone()
  if (at !== undefined || flags.in !== undefined) {
    if (start || end) throw new CliError('A job that runs once takes neither --start nor --end.')
    return {
      at: at === undefined ? new Date(Date.now() + (flags.in ?? 0) * 1000).toISOString() : readInstant(at, zone),
    }
  }

  const isNew = cron !== undefined || every !== undefined
  const isCron = cron !== undefined || (!isNew && current.cron !== undefined)
  const touchesBounds = start || end || unset.includes('start') || unset.includes('end')
  if (!isNew && !touchesBounds && !(tz && isCron)) return undefined
  if (!isNew && !current.cron && !current.every) throw new CliError('--start and --end go with --cron or --every.')

  const timezone = tz ?? current.timezone ?? zone
  const bound = (option: string, text?: string, kept?: string) =>
    text ? readInstant(text, timezone) : unset.includes(option) ? undefined : kept
  const bounds = { startAt: bound('start', start, current.startAt), endAt: bound('end', end, current.endAt) }
  if (isCron) return { cron: cron ?? current.cron, timezone, ...bounds }
  return { every: every === undefined ? current.every : exactDuration(every), ...bounds }
}
