import { z } from 'zod'
import { refuse } from '../../domain/refusal.ts'
import { checkCron, type Schedule } from '../../domain/schedule/index.ts'
import { SECOND } from '../../domain/time.ts'
import { integer, orNull, parse, verbatim } from './parse.ts'

const instant = z.date().transform(Number)
const bounds = { startAt: orNull(instant), endAt: orNull(instant) }

const scheduleInput = z.object(
  {
    cron: z.object({ expression: verbatim(1000), timezone: verbatim(100).trim().nullish(), ...bounds }).nullish(),
    interval: z.object({ everySeconds: integer(1, 2 ** 31 - 1), ...bounds }).nullish(),
    once: z.object({ runAt: instant }).nullish(),
  },
  { error: 'cannot be null' },
)

export type ScheduleInput = z.output<typeof scheduleInput>

/** A cron schedule without a zone keeps that of the `previous` one. */
export function readSchedule(value: unknown, previous?: Schedule): ScheduleInput {
  const input = parse(scheduleInput, value, ['schedule'])
  const { cron, interval } = input
  if (cron && cron.timezone === undefined && previous?.kind === 'cron') cron.timezone = previous.timezone
  // What is stored may be given again, even if a new job could not have it.
  const isStored =
    previous?.kind === 'cron' && previous.expression === cron?.expression && previous.timezone === cron.timezone
  const flaw = cron && !isStored && checkCron(cron.expression, cron.timezone ?? 'UTC')
  if (flaw) refuse('INVALID_INPUT', flaw.message, ['schedule', 'cron', flaw.field])
  const { startAt = null, endAt = null } = cron ?? interval ?? {}
  if (startAt !== null && endAt !== null && endAt < startAt) {
    refuse('INVALID_INPUT', 'endAt is before startAt.', ['schedule', cron ? 'cron' : 'interval', 'endAt'])
  }
  return input
}

/** An interval without `startAt` starts one interval from now, or keeps the phase of the same interval before it. */
export function resolveSchedule({ cron, interval, once }: ScheduleInput, now: Date, previous?: Schedule): Schedule {
  if (cron) return { kind: 'cron', ...cron, timezone: cron.timezone ?? 'UTC' }
  if (once) return { kind: 'once', ...once }
  if (!interval) refuse('INVALID_INPUT', 'schedule needs one of cron, interval and once.', ['schedule'])
  const isSame = previous?.kind === 'interval' && previous.everySeconds === interval.everySeconds
  const startAt = interval.startAt ?? (isSame ? previous.startAt : +now + interval.everySeconds * SECOND)
  return { kind: 'interval', ...interval, startAt }
}
