import type { Client } from '../../client/index.ts'
import type { ExceptInput, ScheduleFragment } from '../generated/graphql.ts'
import type { ScheduleSpec } from './schema.ts'
import { scheduleInput } from './to-input.ts'

/** A schedule as the server would understand it in place of `current`, whose phase or dialect it may keep. */
export async function inWords(
  client: Client,
  spec: ScheduleSpec,
  except?: ExceptInput | null,
  current?: ScheduleFragment,
): Promise<string> {
  const schedule = scheduleInput(spec)
  const { cron, recurrence, interval } = schedule
  if (interval && current?.__typename === 'IntervalSchedule' && interval.everySeconds === current.everySeconds) {
    interval.startAt ??= current.startAt
  }
  if (cron && current?.__typename === 'CronSchedule' && cron.expression === current.expression) {
    cron.dialect ??= current.dialect
  }
  if (recurrence && current?.__typename === 'RecurrenceSchedule' && !/DTSTART/i.test(recurrence.rule + current.rule)) {
    recurrence.startAt ??= current.startAt
  }
  return (await client.previewSchedule({ schedule, except })).description ?? ''
}
