// The API replaces a schedule or a target whole. A model sends only what changes, so the rest is filled in here.
import type { z } from 'zod'
import type { Client, CronJobFragment, ScheduleInput } from '../client/index.ts'
import type { schedulePatch, targetPatch } from './inputs.ts'

/** The start of an interval that was created without one lies one interval after that moment. */
async function hasDefaultStart(
  client: Client,
  { schedule, createdAt, replacesCronJobId }: CronJobFragment,
): Promise<boolean> {
  if (schedule.__typename !== 'IntervalSchedule' || !schedule.startAt) return false
  const wait = Date.parse(schedule.startAt) - Date.parse(createdAt)
  if (wait === schedule.everySeconds * 1000) return true
  // One that had passed by then delays nothing, so it may stay.
  const earlier = wait > 0 && replacesCronJobId ? await client.cronJob({ id: replacesCronJobId }) : null
  if (earlier?.schedule.__typename !== 'IntervalSchedule') return false
  return earlier.schedule.startAt === schedule.startAt && hasDefaultStart(client, earlier)
}

export async function wholeSchedule(
  client: Client,
  job: CronJobFragment,
  patch: z.output<typeof schedulePatch>,
): Promise<ScheduleInput> {
  if ('once' in patch) return patch
  const { schedule: old } = job
  const bounds = old.__typename !== 'OnceSchedule' && {
    startAt: (await hasDefaultStart(client, job)) ? undefined : old.startAt,
    endAt: old.endAt,
  }
  if ('interval' in patch) {
    const kept = old.__typename === 'IntervalSchedule' && { everySeconds: old.everySeconds }
    return { interval: { ...bounds, ...kept, ...patch.interval } } as ScheduleInput
  }
  const kept = old.__typename === 'CronSchedule' && { expression: old.expression, timezone: old.timezone }
  const cron = { ...bounds, ...kept, ...patch.cron }
  return { cron: { ...cron, timezone: cron.timezone ?? 'UTC' } } as ScheduleInput
}

/** The API itself keeps a webhook's headers, which cannot be read. */
function inputOf({ target }: CronJobFragment): Record<string, object | undefined> {
  switch (target.__typename) {
    case 'AgentTarget':
      return { agent: { agentId: target.agent.id, message: target.message, payload: target.payload } }
    case 'MessageTarget':
      return { message: { conversationId: target.conversationId, text: target.text } }
    case 'WebhookTarget': {
      const { url, method, timeoutSeconds, payload } = target
      return { webhook: { url, method, timeoutSeconds, payload } }
    }
    case 'ActionTarget':
      return { action: { name: target.name, input: target.input } }
    case 'WorkflowTarget':
      return { workflow: { workflowId: target.workflow.id, input: target.input } }
    case 'CommandTarget':
      return {}
  }
}

/** A target of another kind starts afresh, and the API names what it lacks. */
export function wholeTarget(job: CronJobFragment, patch: z.output<typeof targetPatch>): object {
  const kept = inputOf(job)
  const kinds = Object.entries(patch).map(([kind, fields]) => [kind, { ...kept[kind], ...fields }])
  return Object.fromEntries(kinds)
}
