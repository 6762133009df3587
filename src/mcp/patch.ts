// The API replaces a schedule or a target whole. A model sends only what changes, so the rest is filled in here.
import { fieldValue, scheduleKindOf, spec, targetKindOf } from '../client/definition.ts'
import type { Client, CronJobFragment, ScheduleInput } from '../client/index.ts'
import type { Kind } from '../spec/index.ts'
import type { KindPatch } from './inputs.ts'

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

/** The API itself keeps secrets, which cannot be read. */
const keptOf = (part: object, { fields }: Kind) =>
  Object.fromEntries(fields.filter(({ secret }) => !secret).map((field) => [field.name, fieldValue(part, field, 'id')]))

/** A schedule of another kind keeps the fields that both kinds have: the start and the end. */
export async function wholeSchedule(client: Client, job: CronJobFragment, patch: KindPatch): Promise<ScheduleInput> {
  const kept = keptOf(job.schedule, scheduleKindOf(job.schedule))
  if (await hasDefaultStart(client, job)) kept.startAt = undefined
  const kinds = spec.schedules.filter(({ name }) => name in patch)
  const wholes = kinds.map(({ name, fields }) => {
    const given: Record<string, unknown> = { ...kept, ...patch[name] }
    return [name, Object.fromEntries(fields.map((field) => [field.name, given[field.name] ?? field.default]))]
  })
  return Object.fromEntries(wholes)
}

/** A target of another kind starts afresh, and the API names what it lacks. */
export function wholeTarget({ target }: CronJobFragment, patch: KindPatch): KindPatch {
  const kind = targetKindOf(target)
  return kind.name in patch ? { [kind.name]: { ...keptOf(target, kind), ...patch[kind.name] } } : patch
}
