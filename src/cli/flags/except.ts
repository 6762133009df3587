import { CliError } from '../errors.ts'
import { readInstant } from '../instant.ts'
import type { ExceptSpec } from '../jobs-file/schema.ts'
import { type JobFlags, unsetNames } from './types.ts'

export const EXCEPT_OPTIONS = ['except', 'except:NAME', 'except-period', 'shift']

export function readPeriod(text: string, zone: string): { from: string; until: string } {
  const [from, until, more] = text.split('..')
  if (from && until && more === undefined) return { from: readInstant(from, zone), until: readInstant(until, zone) }
  throw new CliError(`Cannot read the period "${text}".`, 'Write FROM..UNTIL, such as 2030-12-20..2031-01-06.')
}

export const touchesExcept = ({ except, exceptPeriod, shift, unset = [] }: JobFlags): boolean =>
  Boolean(except || exceptPeriod || shift) || unset.some((item) => /^(except|shift)/.test(item))

/** The exceptions that the flags make of `current`, or undefined if none is left. Times are read in `zone`. */
export function exceptFrom(flags: JobFlags, zone: string, current?: ExceptSpec): ExceptSpec | undefined {
  const { unset = [] } = flags
  const kept = unset.includes('except') ? undefined : current
  const removed = unsetNames(flags, 'except').map((name) => name.trim().toLowerCase())
  const unknown = removed.find((name) => !current?.calendars?.some((own) => own.toLowerCase() === name))
  if (unknown !== undefined) throw new CliError(`The job has no calendar named "${unknown}".`)
  const calendars = [
    ...(kept?.calendars ?? []).filter((name) => !removed.includes(name.toLowerCase())),
    ...(flags.except ?? []),
  ]
  const periods = [
    ...((!unset.includes('except-period') && kept?.periods) || []),
    ...(flags.exceptPeriod ?? []).map((text) => readPeriod(text, zone)),
  ]
  if (calendars.length + periods.length === 0 && !flags.shift) return undefined
  return { calendars, periods, shift: flags.shift ?? (unset.includes('shift') ? undefined : kept?.shift) }
}

/** An interval and a single run have no zone of their own, so their exceptions are given one. */
export const zoneOfDays = ({ cron, rule }: { cron?: string; rule?: string }, zone: string): string | undefined =>
  (cron ?? rule) === undefined ? zone : undefined
