import { refuse } from '../../domain/refusal.ts'
import { checkCron, type Schedule } from '../../domain/schedule/index.ts'
import { SECOND } from '../../domain/time.ts'
import { type GivenSchedule, type ScheduleKind, schedules } from '../../spec/schedules.ts'
import { parse } from './parse.ts'

export type ScheduleInput = Partial<Record<ScheduleKind, Record<string, unknown> | null>>

/** A cron schedule without a zone keeps that of the `previous` one. */
export function readSchedule(input: ScheduleInput | null | undefined, previous?: Schedule): GivenSchedule {
  const kind = (Object.keys(schedules) as ScheduleKind[]).find((kind) => input?.[kind])
  if (!kind) refuse('INVALID_INPUT', 'schedule cannot be null.', ['schedule'])
  const schedule = { kind, ...parse(schedules[kind].schema, input?.[kind], ['schedule', kind]) } as GivenSchedule
  if (schedule.kind === 'cron') {
    const before = previous?.kind === 'cron' ? previous : undefined
    if (before && input?.cron?.timezone === undefined) schedule.timezone = before.timezone
    // What is stored may be given again, even if a new job could not have it.
    const isStored = before?.expression === schedule.expression && before.timezone === schedule.timezone
    const flaw = !isStored && checkCron(schedule.expression, schedule.timezone)
    if (flaw) refuse('INVALID_INPUT', flaw.message, ['schedule', kind, flaw.field])
  }
  if (
    'endAt' in schedule &&
    schedule.startAt !== null &&
    schedule.endAt !== null &&
    schedule.endAt < schedule.startAt
  ) {
    refuse('INVALID_INPUT', 'endAt is before startAt.', ['schedule', kind, 'endAt'])
  }
  return schedule
}

/** An interval without `startAt` starts one interval from now, or keeps the phase of the same interval before it. */
export function resolveSchedule(schedule: GivenSchedule, now: Date, previous?: Schedule): Schedule {
  if (schedule.kind !== 'interval') return schedule
  const { startAt, everySeconds } = schedule
  const same = previous?.kind === 'interval' && previous.everySeconds === everySeconds ? previous : undefined
  // A program that reads a job and sends it back has not chosen its start.
  if (same && (startAt === null || startAt === same.startAt)) return { ...same, ...schedule, startAt: same.startAt }
  if (startAt !== null) return { ...schedule, startAt }
  return { ...schedule, startAt: +now + everySeconds * SECOND, isStartDefault: true }
}
