import { refuse } from '../../domain/refusal.ts'
import { interpret, type Schedule, ScheduleError, startRule } from '../../domain/schedule/index.ts'
import { SECOND } from '../../domain/time.ts'
import { gainsCount } from '../../spec/rule-count.ts'
import { type GivenSchedule, type ScheduleKind, schedules } from '../../spec/schedules.ts'
import { parse } from './parse.ts'

export type ScheduleInput = Partial<Record<ScheduleKind, Record<string, unknown> | null>>

/** A cron expression or a rule without a zone keeps that of the `previous` one. */
export function readSchedule(input: ScheduleInput | null | undefined, now: Date, previous?: Schedule): GivenSchedule {
  const kind = (Object.keys(schedules) as ScheduleKind[]).find((kind) => input?.[kind])
  if (!kind) refuse('INVALID_INPUT', 'schedule cannot be null.', ['schedule'])
  let schedule = { kind, ...parse(schedules[kind].schema, input?.[kind], ['schedule', kind]) } as GivenSchedule
  // A program that reads a rule and sends its start back has not chosen it. With a new COUNT the start would move, and
  // the same input would then mean something else the second time.
  if (previous?.kind === 'recurrence' && previous.isStartDefault && schedule.kind !== 'once') {
    const countsFromIt = schedule.kind === 'recurrence' && gainsCount(schedule.rule, previous.rule)
    if (schedule.startAt === previous.startAt && !countsFromIt) schedule.startAt = null
  }
  if (schedule.kind === 'cron' || schedule.kind === 'recurrence') {
    const typedZone = input?.[kind]?.timezone
    try {
      schedule = interpret(schedule, {
        timezone: typedZone == null ? typedZone : schedule.timezone,
        now: +now,
        previous,
      })
    } catch (error) {
      if (error instanceof ScheduleError) refuse('INVALID_INPUT', error.message, ['schedule', kind, error.field])
      throw error
    }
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
  if (schedule.kind === 'recurrence') return startRule(schedule, +now, previous)
  if (schedule.kind !== 'interval') return schedule
  const { startAt, everySeconds } = schedule
  const same = previous?.kind === 'interval' && previous.everySeconds === everySeconds ? previous : undefined
  // A program that reads a job and sends it back has not chosen its start.
  if (same && (startAt === null || startAt === same.startAt)) return { ...same, ...schedule, startAt: same.startAt }
  if (startAt !== null) return { ...schedule, startAt }
  return { ...schedule, startAt: +now + everySeconds * SECOND, isStartDefault: true }
}
