import type { Variable } from '../job/target.ts'
import type { Fire, Job } from '../model.ts'
import { clockIn, timelineOf } from '../schedule/index.ts'

interface Try {
  job: Job
  fire: Fire
  deliveryId: string
  attempt: number
  step?: { name: string }
  traceparent?: string
}

/** What a command is told of its try. */
export function commandVariables({ job, fire, deliveryId, attempt, step, traceparent }: Try): Variable[] {
  const { timezone } = timelineOf(job.schedule)
  const values = {
    FIRE_ID: fire.id,
    DELIVERY_ID: deliveryId,
    JOB_ID: job.id,
    JOB_NAME: job.name,
    SCHEDULED_FOR: fire.scheduledFor.toISOString(),
    DATE: clockIn(timezone, +fire.scheduledFor).toISOString().slice(0, 10),
    TIMEZONE: timezone,
    ATTEMPT: String(attempt),
    ...(step && { STEP: step.name }),
  }
  const own = Object.entries(values).map(([name, value]) => ({ name: `CRONFIRE_${name}`, value }))
  return traceparent ? [...own, { name: 'TRACEPARENT', value: traceparent }] : own
}
