import { asGiven, fieldValue, scheduleKindOf, spec, targetKindOf } from '../../client/definition.ts'
import type { Field, Kind } from '../../spec/index.ts'
import type { JobFields } from '../../spec/job.ts'
import type {
  Definition_JobFragment as Definition,
  PolicyInput,
  ScheduleInput,
  TargetInput,
  TargetKind,
} from '../generated/graphql.ts'
import { json } from '../ui/format.ts'
import { keysOf } from '../ui/url-state.ts'
import { localZone } from '../ui/zone.ts'
import { type ExceptDraft, exceptDraft, NO_EXCEPTIONS } from './except.ts'
import { labelsText } from './labels.ts'
import { ruleText, USUAL_RULE } from './simple-rule.ts'

/** A header or an environment variable. The server never gives a stored one's value back. */
export type Secret = { key: number; name: string; value: string; stored: boolean }

export const UNIT_SECONDS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 }

/** The paths of all kinds' fields, such as `schedule.cron.timezone`. */
type Paths<Section extends string, Input> = {
  [Name in keyof Input & string]: `${Section}.${Name}.${keyof NonNullable<Input[Name]> & string}`
}[keyof Input & string]

/**
 * What is typed into the editor, by its path in the job's input. It holds every kind of schedule and target at once,
 * so trying another kind loses nothing.
 */
export type Draft = Record<keyof JobFields | `policy.${keyof PolicyInput}` | Paths<'schedule', ScheduleInput>, string> &
  Record<Paths<'target', TargetInput>, string | Secret[]> &
  ExceptDraft & {
    schedule: keyof ScheduleInput
    target: TargetKind
    intervalUnit: keyof typeof UNIT_SECONDS
  }

export const prefixOf = (section: 'schedule' | 'target', { name }: Kind) => `${section}.${name}.`
export const pathOf = (prefix: string, { name }: Field) => (prefix + name) as keyof Draft

export const scheduleKindIn = (draft: Draft) => spec.schedules.find(({ name }) => name === draft.schedule) as Kind
export const targetKindIn = (draft: Draft) => spec.targets.find(({ kind }) => kind === draft.target) as Kind

function typed({ type }: Field, value: unknown): string | Secret[] {
  const names = (value ?? []) as string[]
  if (type === 'secrets') return names.map((name, key) => ({ key, name, value: '', stored: true }))
  if (type === 'labels') return labelsText(names)
  return type === 'json' ? json(value) : String(value ?? '')
}

/** A blank stands for the default. A menu or a checkbox has no blank, and so starts at the default. */
function blankValue(field: Field): unknown {
  const options = Object.keys(field.choice?.values ?? field.editor?.options ?? {})
  return field.type === 'boolean' ? (field.default ?? false) : options.length > 0 ? (field.default ?? options[0]) : null
}

/** The fields as they are in `stored`, or blank. */
export const draftPart = (prefix: string, fields: Field[], stored?: object): Partial<Draft> =>
  Object.fromEntries(
    fields.map((field) => [
      pathOf(prefix, field),
      typed(field, stored ? fieldValue(stored, field, 'id') : blankValue(field)),
    ]),
  )

export const BLANK: Draft = Object.assign(
  draftPart('', spec.job),
  ...spec.schedules.map((kind) => draftPart(prefixOf('schedule', kind), kind.fields)),
  ...spec.targets.map((kind) => draftPart(prefixOf('target', kind), kind.fields)),
  draftPart('policy.', spec.policy),
  NO_EXCEPTIONS,
  {
    schedule: 'cron',
    'schedule.cron.expression': '0 9 * * MON-FRI',
    'schedule.cron.timezone': localZone,
    'schedule.cron.dialect': '',
    'schedule.recurrence.rule': ruleText(USUAL_RULE),
    'schedule.recurrence.timezone': localZone,
    'schedule.interval.everySeconds': '15',
    intervalUnit: 'minutes',
    target: 'WEBHOOK',
  } satisfies Partial<Draft>,
)

/** The start, the end and the zone go along to another kind of schedule: these are their values, by the paths of every kind. */
export function sharedBounds(draft: Draft): [path: keyof Draft, value: string][] {
  return ['startAt', 'endAt', 'timezone'].flatMap((bound) => {
    const pathIn = (kind: Kind) => (prefixOf('schedule', kind) + bound) as keyof Draft
    const value = draft[pathIn(scheduleKindIn(draft))]
    const paths = spec.schedules.map(pathIn).filter((path) => path in draft)
    return typeof value === 'string' ? paths.map((path): [keyof Draft, string] => [path, value]) : []
  })
}

/** An interval is typed as a number and a unit. */
function intervalDraft({ schedule }: Definition): Partial<Draft> {
  if (schedule.__typename !== 'IntervalSchedule') return {}
  const { everySeconds } = schedule
  const unit = keysOf(UNIT_SECONDS).find((unit) => everySeconds % UNIT_SECONDS[unit] === 0) ?? 'seconds'
  return {
    intervalUnit: unit,
    'schedule.interval.everySeconds': String(everySeconds / UNIT_SECONDS[unit]),
  }
}

export function draftOf(job: Definition): Draft {
  const schedule = scheduleKindOf(job.schedule)
  const target = targetKindOf(job.target)
  return {
    ...BLANK,
    ...draftPart('', spec.job, job),
    schedule: schedule.name as Draft['schedule'],
    ...draftPart(prefixOf('schedule', schedule), schedule.fields, asGiven(job.schedule)),
    ...intervalDraft(job),
    ...exceptDraft(job),
    target: target.kind,
    ...draftPart(prefixOf('target', target), target.fields, job.target),
    ...draftPart('policy.', spec.policy, job.policy),
  }
}
