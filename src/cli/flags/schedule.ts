import { namesItsZone } from '../../client/definition.ts'
import { gainsCount } from '../../spec/rule-count.ts'
import { CliError } from '../errors.ts'
import { readInstant } from '../instant.ts'
import type { ScheduleSpec } from '../jobs-file/schema.ts'
import { exactDuration, localZone } from '../output/time.ts'
import type { JobFlags } from './types.ts'

/** The schedule that the flags make of `current`, or undefined if they say nothing about it. */
export function scheduleFrom(flags: JobFlags, current: ScheduleSpec = {}): ScheduleSpec | undefined {
  const { cron, rule, dialect, every, at, tz, start, end, unset = [] } = flags
  const zone = tz ?? localZone()
  const isNew = [cron, rule, every, at, flags.in].some((value) => value !== undefined)
  const chosen = isNew ? { cron, rule, every: every === undefined ? undefined : exactDuration(every) } : current
  if (dialect && chosen.cron === undefined) throw new CliError('--dialect goes with --cron.')
  if (at !== undefined || flags.in !== undefined) {
    if (start || end) throw new CliError('A job that runs once takes neither --start nor --end.')
    return {
      at: at === undefined ? new Date(Date.now() + (flags.in ?? 0) * 1000).toISOString() : readInstant(at, zone),
    }
  }

  const text = chosen.cron ?? chosen.rule
  const touchesBounds = start || end || unset.includes('start') || unset.includes('end')
  if (!isNew && !touchesBounds && !dialect && !(tz && text)) return undefined
  if (text === undefined && !chosen.every) throw new CliError('--start and --end go with --cron, --rule or --every.')

  const usualZone = tz ?? current.timezone ?? zone
  const bound = (option: string, typed?: string, kept?: string) =>
    typed ? readInstant(typed, usualZone) : unset.includes(option) ? undefined : kept
  // Without the old start, the server keeps the phase and counts from now.
  const keptStart = rule && current.rule && gainsCount(rule, current.rule) ? undefined : current.startAt
  const bounds = { startAt: bound('start', start, keptStart), endAt: bound('end', end, current.endAt) }
  if (text === undefined) return { every: chosen.every, ...bounds }
  const timezone = isNew && namesItsZone(text) ? tz : usualZone
  if (chosen.cron === undefined) return { rule: text, timezone, ...bounds }
  return { cron: text, timezone, dialect: dialect ?? (isNew ? undefined : current.dialect), ...bounds }
}
