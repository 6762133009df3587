// The API replaces a schedule or a target whole. A model sends only what changes, so the rest is filled in here.
import { asGiven, fieldValue, scheduleKindOf, spec, targetKindOf } from '../client/definition.ts'
import type { CronJobFragment, ScheduleInput } from '../client/index.ts'
import type { Kind } from '../spec/index.ts'
import { gainsCount } from '../spec/rule-count.ts'
import type { KindPatch } from './inputs.ts'

/** The API itself keeps secrets, which cannot be read. */
const keptOf = (part: object, { fields }: Kind) =>
  Object.fromEntries(fields.filter(({ secret }) => !secret).map((field) => [field.name, fieldValue(part, field, 'id')]))

/** A schedule of another kind keeps the fields that both kinds have: the start and the end. */
export function wholeSchedule({ schedule }: CronJobFragment, patch: KindPatch): ScheduleInput {
  const kept = keptOf(asGiven(schedule), scheduleKindOf(schedule))
  // Without the old start, the API keeps the phase and counts from now.
  const { rule = '' }: { rule?: string } = patch.recurrence ?? {}
  if (kept.rule && gainsCount(rule, String(kept.rule))) kept.startAt = undefined
  const kinds = spec.schedules.filter(({ name }) => name in patch)
  const wholes = kinds.map(({ name, fields }) => {
    // The API keeps the zone and the dialect itself, for as long as the expression or rule agrees with them.
    const given: Record<string, unknown> = { ...kept, timezone: undefined, dialect: undefined, ...patch[name] }
    return [name, Object.fromEntries(fields.map((field) => [field.name, given[field.name]]))]
  })
  return Object.fromEntries(wholes)
}

/** A target of another kind starts afresh, and the API names what it lacks. */
export function wholeTarget({ target }: CronJobFragment, patch: KindPatch): KindPatch {
  const kind = targetKindOf(target)
  return kind.name in patch ? { [kind.name]: { ...keptOf(target, kind), ...patch[kind.name] } } : patch
}
