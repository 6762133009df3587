import { normalizeExpression } from './pattern.ts'
import type { OnceSchedule, Schedule } from './types.ts'
import { normalizeZone } from './zone.ts'

/** Whether two schedules are written alike, blanks and letter case aside. */
export function sameSchedule(a: Schedule, b: Schedule): boolean {
  return identity(a) === identity(b)
}

function identity(schedule: Schedule): string {
  if (schedule.kind === 'once') return `once ${schedule.runAt}`
  return `${schedule.kind} ${repetition(schedule)} from ${schedule.startAt} to ${schedule.endAt}`
}

function repetition(schedule: Exclude<Schedule, OnceSchedule>): string | number {
  if (schedule.kind === 'interval') return schedule.everySeconds
  const text = schedule.kind === 'cron' ? `${schedule.dialect ?? 'STANDARD'} ${schedule.expression}` : schedule.rule
  return `${normalizeExpression(text)} in ${normalizeZone(schedule.timezone)}`
}
