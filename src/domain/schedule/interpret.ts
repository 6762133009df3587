// Settles what a cron expression or a rule leaves open, its zone and its dialect, and checks it.
import { isDeepStrictEqual } from 'node:util'
import { requireCron } from './check-cron.ts'
import { recogniseDialect } from './dialect.ts'
import { normalizeExpression, splitExpression } from './pattern.ts'
import { readLines } from './rule/lines.ts'
import { requireRule } from './rule/start.ts'
import { type CronSchedule, quote, type RecurrenceSchedule, type Schedule, ScheduleError } from './types.ts'
import { zoneIn, zoneOf } from './zone.ts'

interface Circumstances {
  /** The zone that came with the text. Null asks for the default, and undefined for that of `previous`. */
  timezone: string | null | undefined
  now: number
  previous?: Schedule
}

/** Throws a ScheduleError that names the field at fault. */
export function interpret(given: CronSchedule | RecurrenceSchedule, circumstances: Circumstances) {
  return given.kind === 'cron' ? interpretCron(given, circumstances) : interpretRule(given, circumstances)
}

function interpretCron(given: CronSchedule, circumstances: Circumstances): CronSchedule {
  const { expression } = given
  const { previous } = circumstances
  const isStored =
    previous?.kind === 'cron' &&
    normalizeExpression(previous.expression) === normalizeExpression(expression) &&
    (given.dialect === null || given.dialect === (previous.dialect ?? 'STANDARD'))
  // What is stored may be given again and keeps its meaning, even if a new job could not have it.
  let dialect = given.dialect ?? (isStored ? previous.dialect : null)
  if (!isStored) {
    dialect ??= recogniseDialect(expression)
    requireCron(expression, dialect)
  }
  return { ...given, dialect, timezone: zoneFor('expression', splitExpression(expression).zone, circumstances) }
}

function interpretRule(given: RecurrenceSchedule, circumstances: Circumstances): RecurrenceSchedule {
  const { now, previous } = circumstances
  const { start } = readLines(given.rule)
  // A start in UTC is only an instant, so a zone that comes with the rule may say whose clocks it follows.
  const isStored = previous?.kind === 'recurrence' && previous.rule === given.rule
  const timezone =
    start?.isUtc && !isStored
      ? zoneFor('rule', null, { timezone: circumstances.timezone, now })
      : zoneFor('rule', start?.zone ?? null, circumstances)
  const schedule = { ...given, timezone }
  requireRule(schedule, now, previous)
  return schedule
}

/** `own` is the zone that the text in `field` names. */
function zoneFor(field: ScheduleError['field'], own: string | null, { timezone, previous }: Circumstances): string {
  const given = typeof timezone === 'string' && zoneOf(timezone)
  if (own === null) {
    const isKept = timezone === undefined && (previous?.kind === 'cron' || previous?.kind === 'recurrence')
    return timezone ?? (isKept ? previous.timezone : 'UTC')
  }
  const zone = zoneIn(field, own)
  if (!given || given.name === zone.name || isDeepStrictEqual(given.changes, zone.changes)) return zone.name
  throw new ScheduleError(
    'timezone',
    `The ${field} names ${zone.name}, but timezone is ${quote(given.name)}; leave one out`,
  )
}
