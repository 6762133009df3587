import type { Client } from '../../client/index.ts'
import type { ScheduleSpec } from './schema.ts'
import { scheduleInput } from './to-input.ts'

/** A schedule as the server would understand it in place of `current`, whose phase the same interval keeps. */
export async function inWords(client: Client, spec: ScheduleSpec, current?: ScheduleSpec): Promise<string> {
  const schedule = scheduleInput(spec)
  const { interval } = schedule
  if (interval && current && interval.everySeconds === scheduleInput(current).interval?.everySeconds) {
    interval.startAt ??= current.startAt
  }
  return (await client.previewSchedule({ schedule })).description ?? ''
}
