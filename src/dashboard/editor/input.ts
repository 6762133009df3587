// Turns typed text into GraphQL's types. Whether the values make a good job is the server's to say.

import { spec } from '../../client/definition.ts'
import { parseJson } from '../../json.ts'
import type { Field, FieldType } from '../../spec/index.ts'
import type { Problem } from '../api/action.ts'
import type { CronJobInput, CronJobPatch, ScheduleInput } from '../generated/graphql.ts'
import { changesTo } from '../ui/changes-to.ts'
import { instantsOf, isStored } from '../ui/zone.ts'
import { type Draft, pathOf, prefixOf, type Secret, scheduleKindIn, targetKindIn, UNIT_SECONDS } from './draft.ts'
import { readExcept } from './except.ts'
import { readLabels } from './labels.ts'

const LARGEST_INT = 2 ** 31 - 1
const EVERY = 'schedule.interval.everySeconds'

type Refuse = (message: string) => null

const READERS: Record<Exclude<FieldType, 'secrets'>, (text: string, field: Field, refuse: Refuse) => unknown> = {
  text: (text, field) => (field.code ? text : text.trim()) || (field.required ? '' : field.default),
  prose: (text, { required }) => text || (required ? '' : null),
  choice: (text) => text || null,
  boolean: (text) => text === 'true',
  labels: readLabels,
  integer(text, { required }, refuse) {
    if (!text.trim() && !required) return null
    const value = Number(text)
    if (!Number.isInteger(value)) return refuse('Enter a whole number.')
    return Math.abs(value) > LARGEST_INT ? refuse('That is too large.') : value
  },
  instant(text, { required }, refuse) {
    if (!text) return required ? refuse('Choose a date and a time.') : null
    if (isStored(text)) return text
    const [first] = instantsOf(text)
    return first === undefined ? refuse('The clocks skip this time.') : new Date(first).toISOString()
  },
  json(text, _, refuse) {
    try {
      return text.trim() ? parseJson(text) : null
    } catch (error) {
      return refuse(`This is not JSON: ${(error as SyntaxError).message}`)
    }
  },
}

/** Leaves out empty rows. A stored secret without a new value is sent by name only, which keeps it. */
const secretsInput = (secrets: Secret[]) =>
  secrets
    .filter(({ name, value }) => name.trim() || value)
    .map(({ name, value, stored }) => ({ name: name.trim(), value: stored && !value ? undefined : value }))

/** Adds what it cannot read to `problems`. */
export function readFields(draft: Draft, prefix: string, fields: Field[], problems: Problem[]) {
  const values = fields.map((field) => {
    const path = pathOf(prefix, field)
    if (field.type === 'secrets') return [field.name, secretsInput(draft[path] as Secret[])]
    const refuse: Refuse = (message) => {
      problems.push({ field: path.split('.'), message })
      return null
    }
    return [field.name, READERS[field.type](draft[path] as string, field, refuse)]
  })
  return Object.fromEntries(values)
}

export function readSchedule(draft: Draft) {
  const problems: Problem[] = []
  const kind = scheduleKindIn(draft)
  const seconds = Number(draft[EVERY]) * UNIT_SECONDS[draft.intervalUnit]
  const inSeconds = { ...draft, [EVERY]: String(seconds) }
  const fields = readFields(inSeconds, prefixOf('schedule', kind), kind.fields, problems)
  // Not UTC, since an expression or a rule may name a zone itself.
  if (draft[`schedule.${kind.name}.timezone` as keyof Draft] === '') fields.timezone = null
  // The server would speak of seconds, whatever the unit.
  if (draft.schedule === 'interval' && seconds < 1)
    problems.push({ field: EVERY.split('.'), message: 'Enter more than 0.' })
  return { schedule: { [kind.name]: fields } as ScheduleInput, except: readExcept(draft, problems), problems }
}

/** When the job stops. A limit that cannot be read yet counts as none, and is refused on saving. */
export function readLimits(draft: Draft): Pick<CronJobInput, 'maxRuns' | 'expiresAt'> {
  const limits = spec.job.filter(({ name }) => name === 'maxRuns' || name === 'expiresAt')
  return readFields(draft, '', limits, [])
}

export function readJob(draft: Draft): { job: CronJobInput; problems: Problem[] } {
  const { schedule, except, problems } = readSchedule(draft)
  const target = targetKindIn(draft)
  const job = {
    ...readFields(draft, '', spec.job, problems),
    schedule,
    except,
    target: { [target.name]: readFields(draft, prefixOf('target', target), target.fields, problems) },
    policy: readFields(draft, 'policy.', spec.policy, problems),
  }
  return { job, problems }
}

/** Only what was touched, so that an untouched schedule keeps its phase to the millisecond. */
export function patchOf(opened: Draft, job: CronJobPatch): CronJobPatch {
  const before = readJob(opened).job
  const patch = changesTo<CronJobPatch>(before, job)
  // Field by field, so that a default which was not touched can follow a new kind of target.
  if (patch.policy) patch.policy = changesTo(before.policy ?? {}, patch.policy)
  return patch
}
