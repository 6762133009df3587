export const WEEKEND = ['SATURDAY', 'SUNDAY']

export const saveCalendar = async (api, input) =>
  (await api.mutate('saveCalendar', { name: 'Days off', ...input }, 'calendar { id name description }')).calendar

export const BLOCKED = 'blockedOccurrences { at count movedTo reason calendarName }'

export async function preview(api, schedule, except, from, count = 5) {
  const text = `query($schedule: ScheduleInput!, $except: ExceptInput, $from: DateTime, $count: Int) {
    previewSchedule(schedule: $schedule, except: $except, from: $from, count: $count) {
      description occurrences ${BLOCKED} userErrors { code message field } } }`
  return (await api.query(text, { schedule, except, from, count })).previewSchedule
}

export const cron = (expression, timezone = 'UTC') => ({ cron: { expression, timezone } })

/** Times to the minute, in UTC. */
export const minutes = (times) => times.map((time) => time.slice(0, 16))

export const auditOf = async (api, { id }) =>
  (await api.job(id, 'auditLog { nodes { action summary principal { name } } }')).auditLog.nodes
