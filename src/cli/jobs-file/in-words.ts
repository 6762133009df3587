import type { Client } from '../../client/index.ts'
import type { ExceptInput } from '../generated/graphql.ts'
import type { ScheduleSpec } from './schema.ts'
import { scheduleInput } from './to-input.ts'

/** A schedule as the server would understand it, in a new job or in an update of `cronJobId`. */
export async function inWords(
  client: Client,
  spec: ScheduleSpec,
  except?: ExceptInput | null,
  cronJobId?: string,
): Promise<string> {
  return (await client.previewSchedule({ schedule: scheduleInput(spec), except, cronJobId })).description ?? ''
}
