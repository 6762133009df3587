import { z } from 'zod'
import { inOrder } from '../client/in-order.ts'
import { type CronJobInput, ExactNumber, type PolicyInput, type ScheduleInput } from '../client/index.ts'
import { shifts } from '../spec/except.ts'
import { type Field, type FieldType, type Kind, spec } from '../spec/index.ts'

// Shapes and teaching only. The server checks the values, so that no rule is written twice.

export const time = z.string().describe('ISO 8601 with an offset, such as 2030-01-31T09:00:00Z')
/** Some hosts write 60 as 60.0. */
export const int = z.preprocess((value) => (value instanceof ExactNumber ? Number(value) : value), z.int())

const VALUES: Record<FieldType, (field: Field) => z.ZodType> = {
  text: () => z.string(),
  prose: () => z.string(),
  integer: () => int,
  boolean: () => z.boolean(),
  choice: ({ choice }) => z.enum(Object.keys(choice?.values ?? {})),
  instant: () => time,
  json: () => z.unknown(),
  labels: () => z.array(z.string()),
  secrets: () => z.array(z.strictObject({ name: z.string(), value: z.string().optional() })),
}

function inputOf(field: Field): z.ZodType {
  const value = VALUES[field.type](field)
  // A model need not know its own id.
  const isOptional = field.type === 'json' || field.reference === 'agent'
  const schema = isOptional ? value.optional() : field.required ? value : value.nullish()
  return field.mcp ? schema.describe(field.mcp) : schema
}

const shapeOf = (fields: Field[]) => Object.fromEntries(fields.map((field) => [field.name, inputOf(field)]))

const inWords = (items: string[]) => new Intl.ListFormat('en-GB').format(items)

/** Exactly one of the kinds, whole or in part. */
function oneOf(kinds: Kind[], description: string) {
  const examples = kinds.map(({ name, fields }) => {
    const needed = fields.filter(({ required, reference }) => required && reference !== 'agent')
    return `{ ${name}: { ${needed.map((field) => field.name).join(', ')} } }`
  })
  const union = (isPatch: boolean): z.ZodType => {
    const options = kinds.map(({ name, fields }) => {
      const whole = z.strictObject(shapeOf(inOrder(fields, [], ['agentId'])))
      return z.strictObject({ [name]: isPatch && fields.length > 1 ? whole.partial() : whole })
    })
    return z.union(options, `Give exactly one of ${inWords(examples)}`).describe(description)
  }
  return { whole: union(false), patch: union(true) }
}

/** Some fields of one kind. */
export type KindPatch = Record<string, object>

const schedules = oneOf(
  spec.schedules,
  'Exactly one kind. Use cron for times that are the same each day, week or month ("weekdays at 8"). Use recurrence ' +
    'for every Nth day, week, month or year ("every other Tuesday"), which cron cannot say. Use interval for elapsed ' +
    'time ("every 90 minutes"), never for days or weeks, as its local time moves when the clocks change. Use once for ' +
    'a single time.',
)
const targets = oneOf(
  inOrder(spec.targets, ['agent', 'message']).filter(({ adminsOnly }) => !adminsOnly),
  'Exactly one kind. You may give a prompt to your usual agent, or send a fixed message; the others need leave from an admin.',
)

// The API's generated types come from the same specification as these schemas, and so describe what they give.
type PlainFields = Omit<CronJobInput, 'schedule' | 'except' | 'target' | 'policy' | 'enabled'>
const { name, ...otherFields } = shapeOf(spec.job) as { [Name in keyof PlainFields]-?: z.ZodType<PlainFields[Name]> }
const policy: z.ZodType<PolicyInput> = z.strictObject(shapeOf(spec.policy)).describe('The defaults suit most jobs')

export const schedule = schedules.whole as z.ZodType<ScheduleInput>

export const except = z
  .strictObject({
    calendarIds: z.array(z.string()).nullish().describe('From list_calendars'),
    periods: z
      .array(z.strictObject({ from: time, until: time }))
      .nullish()
      .describe('Each up to, and not including, until'),
    shift: z.enum(shifts).nullish().describe('Moves a blocked occurrence to the same time on the nearest free day'),
    timezone: z.string().nullish().describe("For interval and once, whose days are otherwise UTC's: the user's zone"),
  })
  .nullish()
  .describe(
    'When not to run. "Except holidays" is a calendar, and "not next week" a period. "The last business day" is the ' +
      'cron expression 0 9 L * *, a calendar with weekends and holidays, and PREVIOUS_DAY.',
  )

export const job = z.strictObject({
  name,
  schedule,
  except,
  target: targets.whole as z.ZodType<KindPatch>,
  policy: policy.nullish(),
  ...otherFields,
})

export const patch = job
  .extend({ schedule: schedules.patch as z.ZodType<KindPatch>, target: targets.patch as z.ZodType<KindPatch> })
  .partial()

export const id = z.string().describe("The job's id")
export const expectedVersion = int.describe("The job's version as you last read it. On DRIFT, read the job again.")
export const idempotencyKey = z
  .string()
  .optional()
  .describe('Repeat a call with the same key, and it happens only once')
export const dryRun = z.boolean().optional().describe('Check the input and show the next occurrences, but save nothing')
export const page = {
  first: int.default(20).describe('The page size, 100 at most'),
  after: z.string().optional().describe('pageInfo.endCursor of the previous page'),
}

export const jobStatus = z.enum(['ACTIVE', 'PAUSED', 'FIRING', 'COMPLETED', 'CANCELLED', 'EXPIRED', 'FAILED'])
export const fireStatus = z.enum(['PENDING', 'RUNNING', 'HANDED_OFF', 'FINISHED'])
export const resultStatus = z.enum(['SUCCESS', 'PARTIAL', 'FAILED', 'SKIPPED', 'TIMEOUT', 'UNKNOWN'])
