import assert from 'node:assert/strict'
import { call, createJobs, type Endpoint, jobInput, mutate } from '../rig/api.ts'
import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, withinAQuarter } from '../rig/herd.ts'
import type { Job } from '../rig/jobs.ts'
import { schedule } from './herd-varied.ts'

/** The holidays of a place that has none in these days, by any zone's clock. */
async function saveHolidays(server: Endpoint): Promise<string> {
  const query = `query($id: ID!, $from: DateTime) {
    previewSchedule(schedule: { cron: { expression: "@daily" } }, except: { calendarIds: [$id] }, from: $from, count: 3) {
      blockedOccurrences { at }
    }
  }`
  for (const region of ['DE-BY', 'US', 'IL']) {
    const input = { name: 'Holidays', holidays: [region] }
    const { id } = (await mutate<{ calendar: { id: string } }>(server, 'saveCalendar', input, 'calendar { id }'))
      .calendar
    const from = new Date(Date.now() - 2 * 86_400_000)
    if ((await call<{ blockedOccurrences: unknown[] }>(server, query, { id, from })).blockedOccurrences.length === 0)
      return id
  }
  assert.fail('It is a holiday everywhere')
}

function asRule({ expression, timezone }: Job) {
  const [second, minute, hour, days] = expression.split(' ')
  return {
    recurrence: {
      rule: `FREQ=MONTHLY;BYMONTHDAY=${days};BYHOUR=${hour};BYMINUTE=${minute};BYSECOND=${second}`,
      timezone,
    },
  }
}

export default withinAQuarter(
  'the herd, as different recurrence rules across 50 zones, with a holiday calendar',
  herdTrial(
    {
      ...cronfire,
      createMs: 1,
      async start(scope) {
        const server = await startCronfire(scope)
        const except = { calendarIds: [await saveHolidays(server)] }
        return {
          ...(await schedulerOf(server, server.postgres)),
          async create(jobs) {
            await createJobs(
              server,
              jobs.map((job) => ({ ...jobInput(job), schedule: asRule(job), except })),
            )
          },
        }
      },
    },
    { jobs: HERD, variant: 'with a calendar', schedule },
  ),
)
