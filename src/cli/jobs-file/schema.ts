// The shape of a jobs file. Defaults and limits are the server's, so none is repeated here.
import { z } from 'zod'
import { ExactNumber } from '../../json.ts'
import { DURATION_ADVICE, durationSeconds } from '../duration.ts'
import { STORED } from './stored.ts'

const text = z.string().min(1, 'Must not be empty.')
const integer = z.int32()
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
const anyCase = <const Values extends string[]>(...values: Values) => tidied(String, z.enum(values))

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

/** An object that has exactly one of `names`. */
function oneOf<Shape extends z.ZodRawShape>(shape: Shape, names: (keyof Shape & string)[]) {
  return z
    .strictObject(shape)
    .partial()
    .refine((value) => names.filter((name) => name in value).length === 1, `Give exactly one of ${names.join(', ')}.`)
    .meta({ oneOf: names.map((name) => ({ required: [name] })) })
}

const schedule = oneOf(
  {
    cron: text.describe('A cron expression, such as "30 2 * * *" or "@daily".'),
    every: duration.describe('An interval, such as 30m or 2h.'),
    at: instant.describe('The time of a single run.'),
    timezone: text.describe('The IANA zone of a cron expression.'),
    startAt: instant,
    endAt: instant,
  },
  ['cron', 'every', 'at'],
)
  .refine((value) => !value.timezone || value.cron, { path: ['timezone'], error: 'Only "cron" takes a zone.' })
  .refine((value) => !value.at || !(value.startAt || value.endAt), '"at" takes neither startAt nor endAt.')

const targets = {
  command: z.strictObject({
    command: text.describe('A command line for the shell.'),
    agent: text.optional().describe('The name of the runner. Without it, "runner".'),
    stdin: z.string().optional(),
    env: secrets.optional(),
    timeoutSeconds: integer.optional(),
  }),
  webhook: z.strictObject({
    url: text,
    method: text.optional(),
    headers: secrets.optional(),
    payload: json.optional(),
    timeoutSeconds: integer.optional(),
  }),
  message: z.strictObject({ conversationId: text, text }),
  agent: z.strictObject({
    agent: text.describe('The name of the agent.'),
    message: text,
    payload: json.optional(),
  }),
  action: z.strictObject({ name: text, input: json.optional() }),
  workflow: z.strictObject({ name: text, input: json.optional() }),
}

const policy = z
  .strictObject({
    missed: anyCase('FIRE_ONCE', 'FIRE_ALL', 'SKIP'),
    overlap: anyCase('SKIP', 'ALLOW', 'QUEUE', 'REPLACE'),
    jitterSeconds: integer,
    maxAttempts: integer,
    claimTimeoutSeconds: integer,
    silenceTimeoutSeconds: integer,
    inactivityTimeoutSeconds: integer,
    pauseAfterLosses: integer,
    pauseAfterSeconds: integer,
  })
  .partial()

export const POLICY_FIELDS = policy.keyof().options

const job = z.strictObject({
  key: z.string().trim().min(1, 'Must not be empty.').describe('Identifies the job from one apply to the next.'),
  name: text.optional().describe('Without it, the key.'),
  labels: z.array(text).optional(),
  enabled: z.boolean().optional().describe('A change to false pauses the job, and the change back undoes that pause.'),
  startPaused: z.boolean().optional().describe('True creates the job paused. It does nothing to one that exists.'),
  schedule,
  target: oneOf(targets, ['command', 'webhook', 'message', 'agent', 'action', 'workflow']),
  policy: policy.optional(),
  maxRuns: integer.optional(),
  expiresAt: instant.optional(),
})

export const jobsFile = z
  .strictObject(
    {
      $schema: z.string().optional(),
      name: text.optional().describe('Marks the jobs that this file makes, for --prune. Without it, its path does.'),
      templates: z.unknown().optional().describe('Ignored: a place for YAML anchors.'),
      jobs: z.array(job),
    },
    { error: (issue) => (issue.code === 'invalid_type' ? 'Expected a "jobs" list at the top level.' : undefined) },
  )
  .meta({ title: 'cronfire jobs file' })

export type JobsFile = z.infer<typeof jobsFile>
export type JobSpec = z.infer<typeof job>
export type ScheduleSpec = JobSpec['schedule']
export type TargetSpec = JobSpec['target']
export type Secrets = z.infer<typeof secrets>

/** The text of jobs.schema.json. */
export function jsonSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(jobsFile, { target: 'draft-7' }), null, 2)}\n`
}
