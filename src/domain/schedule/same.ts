import { normalizeExpression } from './pattern.ts'
import type { Schedule } from './types.ts'
import { normalizeZone } from './zone.ts'

/** Whether two schedules are written alike, blanks and letter case aside. */
export function sameSchedule(a: Schedule, b: Schedule): boolean {
  return identity(a) === identity(b)
}

function identity(schedule: Schedule): string {
  if (schedule.kind === 'once') return `once ${schedule.runAt}`
  const rule =
    schedule.kind === 'cron'
      ? `${normalizeExpression(schedule.expression)} in ${normalizeZone(schedule.timezone)}`
      : schedule.everySeconds
  return `${schedule.kind} ${rule} from ${schedule.startAt} to ${schedule.endAt}`
}
