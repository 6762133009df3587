// The shape of a jobs file. Defaults and limits are the server's, so none is repeated here.

import { z } from 'zod'
import { inOrder } from '../../client/in-order.ts'
import { ExactNumber } from '../../json.ts'
import { shifts, weekdays } from '../../spec/except.ts'
import { type Field, type FieldType, spec } from '../../spec/index.ts'
import type { JobFields } from '../../spec/job.ts'
import { pool as poolRules } from '../../spec/pool.ts'
import { DURATION_ADVICE, durationSeconds } from '../duration.ts'
import type { PolicyInput, TargetInput, WorkflowStepInput } from '../generated/graphql.ts'
import { fileFields } from './order.ts'
import { STORED } from './stored.ts'

const text = z.string().min(1, 'Must not be empty.')
/** Evens out the ways of typing a value, before `schema` checks it. */
const tidied = <Schema extends z.ZodType>(tidy: (typed: string) => string, schema: Schema) =>
  z.preprocess((value) => (typeof value === 'string' ? tidy(value.trim().toUpperCase()) : value), schema)

const instant = tidied(
  (typed) => typed.replace(' ', 'T').replace(/([+-]\d\d)(\d\d)$/, '$1:$2'),
  z.iso.datetime({
    offset: true,
    error: 'Write a time with its seconds and offset, such as 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00.',
  }),
)
const duration = z.string(DURATION_ADVICE).refine((value) => durationSeconds(value) !== undefined, DURATION_ADVICE)

function isJson(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return true
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
  return isPlain && Object.values(value).every(isJson)
}

/** Passed on as it is: zod's own JSON knows no exact numbers, and its copy drops a key named __proto__. */
const json = z.unknown().refine(isJson, 'Only what JSON can hold fits here. Put a date or binary data in quotes.')

const secrets = z.record(
  text,
  z
    .union([z.string(), z.strictObject({ fromEnv: text })], 'Write text (a number in quotes), or { fromEnv: NAME }.')
    .describe(`A value, ${STORED} to keep the stored one, or { fromEnv: NAME } to take it from apply's environment.`),
)

const VALUES: Record<FieldType, (field: Field) => z.ZodType> = {
  text: () => text,
  prose: ({ required }) => (required ? text : z.string()),
  integer: () => z.int32(),
  boolean: () => z.boolean(),
  choice: ({ choice }) => tidied(String, z.enum(Object.keys(choice?.values ?? {}))),
  instant: () => instant,
  json: () => json,
  labels: () => z.array(text),
  secrets: () => secrets,
}

function shapeOf(fields: Field[], valueFor = (field: Field) => VALUES[field.type](field)) {
  const entries = fields.map((field) => {
    const { required, file } = field
    const schema = required && !file?.optional ? valueFor(field) : valueFor(field).optional()
    return [field.fileName, file?.description ? schema.describe(file.description) : schema] as const
  })
  return Object.fromEntries(entries)
}

/** An object that has exactly one of `names`. */
function oneOf(shape: z.ZodRawShape, names: string[]) {
  return z
    .strictObject(shape)
    .partial()
    .refine((value) => names.filter((name) => name in value).length === 1, `Give exactly one of ${names.join(', ')}.`)
    .meta({ oneOf: names.map((name) => ({ required: [name] })) })
}

/** The fields of all kinds side by side. Seconds are written as a duration. */
export type ScheduleSpec = Partial<Record<string, string>>
export type TargetSpec = Partial<Record<keyof TargetInput, Record<string, unknown>>>

const firstFields = spec.schedules.flatMap(({ fields }) => fields.slice(0, 1))
const otherFields = spec.schedules.flatMap(({ fields }) => fields.slice(1))
const schedule = oneOf(
  shapeOf([...firstFields, ...otherFields], (field) => (field.unit ? duration : VALUES[field.type](field))),
  firstFields.map(({ fileName }) => fileName),
)
  .refine((value) => !value.timezone || value.cron || value.rule, {
    path: ['timezone'],
    error: 'Only "cron" and "rule" take a zone.',
  })
  .refine((value) => !value.dialect || value.cron, { path: ['dialect'], error: 'Only "cron" takes a dialect.' })
  .refine((value) => !value.at || !(value.startAt || value.endAt), '"at" takes neither startAt nor endAt.')

const targets = inOrder(spec.targets, ['command'])
const targetOf = (kinds: typeof targets) =>
  oneOf(
    Object.fromEntries(kinds.map((kind) => [kind.name, z.strictObject(shapeOf(fileFields(kind)))])),
    kinds.map(({ name }) => name),
  ) as z.ZodType<TargetSpec>

const periods = z
  .array(z.strictObject({ from: instant, until: instant }))
  .optional()
  .describe('Each up to, and not including, "until".')

const except = z.strictObject({
  calendars: z.array(text).optional().describe('The names of calendars that the server or this file has.'),
  periods,
  shift: tidied((typed) => typed.replace(/[- ]/, '_'), z.enum(shifts)).optional(),
  timezone: text.optional().describe("The zone whose days count. Without it, the schedule's, or else UTC."),
})

export type ExceptSpec = z.infer<typeof except>

export const POLICY_FIELDS = spec.policy.map(({ name }) => name)

type PlainFields = Omit<JobFields, 'dedupeKey' | 'expiresAt'> & { expiresAt: string }
const { name, description, labels, ...limits } = shapeOf(spec.job.filter(({ name }) => name !== 'dedupeKey')) as {
  [Name in keyof PlainFields]: z.ZodOptional<z.ZodType<NonNullable<PlainFields[Name]>>>
}

const job = z.strictObject({
  key: z.string().trim().min(1, 'Must not be empty.').describe('Identifies the job from one apply to the next.'),
  name,
  description,
  labels,
  enabled: z.boolean().optional().describe('A change to false pauses the job, and the change back undoes that pause.'),
  startPaused: z.boolean().optional().describe('True creates the job paused. It does nothing to one that exists.'),
  schedule: schedule as z.ZodType<ScheduleSpec>,
  except: except.optional().describe('When the job does not run.'),
  target: targetOf(targets),
  policy: (z.strictObject(shapeOf(spec.policy)) as z.ZodType<PolicyInput>).optional(),
  ...limits,
})

const thingName = z.string().trim().min(1, 'Must not be empty.')
const choiceOf = <const Value extends string>(values: readonly Value[]) =>
  tidied((typed) => typed.replace(/[- ]/, '_'), z.enum(values))

const calendar = z.strictObject({
  name: thingName,
  weekdays: z
    .array(
      tidied((typed) => weekdays.find((day) => typed.length > 1 && day.startsWith(typed)) ?? typed, z.enum(weekdays)),
    )
    .optional(),
  holidays: z.array(text).optional().describe('The public holidays of countries or regions, as US or DE-BY.'),
  dates: z.array(z.iso.date('Write a date such as 2030-12-24.')).optional(),
  periods,
  ics: z
    .union([z.string(), z.strictObject({ fromFile: text })], 'Write the text of an .ics file, or { fromFile: PATH }.')
    .optional()
    .describe("The text of an .ics file, or { fromFile: PATH }, which starts from this file's directory."),
})

const pool = z
  .strictObject({
    name: thingName.pipe(poolRules.shape.name),
    maxRunning: z.int32().pipe(poolRules.shape.maxRunning.unwrap().unwrap()).optional(),
    maxPerSecond: z
      .preprocess((value) => (value instanceof ExactNumber ? Number(value) : value), poolRules.shape.maxPerSecond)
      .optional(),
  })
  .refine(({ maxRunning, maxPerSecond }) => maxRunning || maxPerSecond, 'Give maxRunning, maxPerSecond or both.')

const FROM_ENV = `This is a secret, so write { fromEnv: NAME }, or ${STORED} to keep the stored one.`
const fromEnv = z.strictObject({ fromEnv: text })

const channel = z
  .strictObject({
    name: thingName,
    format: choiceOf(['JSON', 'SLACK', 'EMAIL', 'PAGERDUTY'])
      .optional()
      .describe('Without it, JSON, or EMAIL for a mailto: URL.'),
    url: z
      .union([z.string().regex(new RegExp(`^(${STORED}$|[Mm][Aa][Ii][Ll][Tt][Oo]:)`), FROM_ENV), fromEnv], FROM_ENV)
      .optional()
      .describe(`mailto: and addresses, { fromEnv: NAME }, or ${STORED}.`),
    secret: z
      .union([z.literal(STORED), fromEnv], FROM_ENV)
      .optional()
      .describe("PagerDuty's routing key."),
    labels: z.array(text).optional().describe('Only jobs with all of these labels.'),
    kinds: z.array(choiceOf(['LOSS', 'SKIP', 'AUTO_PAUSE', 'RECOVERY', 'OVERRUN'])).optional(),
  })
  .refine(({ format, url }) => url || format === 'PAGERDUTY', { path: ['url'], error: 'This field is missing.' })

type StepFields = Pick<WorkflowStepInput, 'name' | 'when' | 'templates'>

const step = z.strictObject({
  ...(shapeOf(spec.step.fields) as { name: z.ZodString } & {
    [Name in 'when' | 'templates']: z.ZodOptional<z.ZodType<NonNullable<StepFields[Name]>>>
  }),
  after: z
    .array(text)
    .optional()
    .describe('The steps that must end first. Without it, the step before; with [], none.'),
  target: targetOf(targets.filter(({ kind }) => spec.step.kinds.includes(kind))),
  policy: (
    z.strictObject(shapeOf(spec.policy.filter(({ name }) => spec.step.policy.includes(name)))) as z.ZodType<PolicyInput>
  ).optional(),
})

export const workflow = z.strictObject({ name: thingName, steps: z.array(step) })

const SECTIONS = ['calendars', 'pools', 'channels', 'workflows', 'jobs']

export const jobsFile = z
  .strictObject(
    {
      $schema: z.string().optional(),
      name: text.optional().describe('Marks the jobs that this file makes, for --prune. Without it, its path does.'),
      exported: z.boolean().optional().describe('Marks an export, which takes over only the jobs that have no file.'),
      templates: z
        .unknown()
        .refine(
          (value) => value !== true,
          'This is a place for YAML anchors. Write "templates: true" in each job or step.',
        )
        .optional()
        .describe('Ignored: a place for YAML anchors.'),
      calendars: z.array(calendar).optional(),
      pools: z.array(pool).optional(),
      channels: z.array(channel).optional(),
      workflows: z.array(workflow).optional(),
      jobs: z.array(job).optional(),
    },
    { error: (issue) => (issue.code === 'invalid_type' ? 'Expected a "jobs" list at the top level.' : undefined) },
  )
  // A file that was cut short must not prune everything.
  .refine((file) => SECTIONS.some((section) => section in file), { path: ['jobs'], error: 'This field is missing.' })
  .meta({ title: 'cronfire jobs file', anyOf: SECTIONS.map((section) => ({ required: [section] })) })

export type JobsFile = z.infer<typeof jobsFile> & { jobs: JobSpec[] }
export type JobSpec = z.infer<typeof job>
export type Secrets = z.infer<typeof secrets>

/** The text of jobs.schema.json. */
export function jsonSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(jobsFile, { target: 'draft-7' }), null, 2)}\n`
}
