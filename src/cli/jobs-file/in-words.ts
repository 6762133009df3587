import type { Client } from '../../client/index.ts'
import type { ScheduleFragment } from '../generated/graphql.ts'
import type { ScheduleSpec } from './schema.ts'
import { scheduleInput } from './to-input.ts'

/** A schedule as the server would understand it in place of `current`, whose phase the same interval keeps. */
export async function inWords(client: Client, spec: ScheduleSpec, current?: ScheduleFragment): Promise<string> {
  const schedule = scheduleInput(spec)
  const { interval } = schedule
  if (interval && current?.__typename === 'IntervalSchedule' && interval.everySeconds === current.everySeconds) {
    interval.startAt ??= current.startAt
  }
  return (await client.previewSchedule({ schedule })).description ?? ''
}
