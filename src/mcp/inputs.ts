import { z } from 'zod'
import { ExactNumber } from '../client/index.ts'

// Shapes and teaching only. The server checks the values, so that no rule is written twice.

export const time = z.string().describe('ISO 8601 with an offset, such as 2030-01-31T09:00:00Z')
/** Some hosts write 60 as 60.0. */
export const int = z.preprocess((value) => (value instanceof ExactNumber ? Number(value) : value), z.int())
const bounds = { startAt: time.nullish(), endAt: time.nullish() }
const json = z.unknown().optional()

const cron = z.strictObject({
  expression: z.string().describe('Five fields, six with seconds first, or a macro such as @daily'),
  timezone: z.string().nullish().describe("An IANA zone. A new job's default is UTC, so give the user's own."),
  ...bounds,
})
const interval = z.strictObject({ everySeconds: int, ...bounds })
const once = z.strictObject({ runAt: time })

const oneSchedule = <Cron extends z.ZodType, Interval extends z.ZodType>(cron: Cron, interval: Interval) =>
  z
    .union(
      [z.strictObject({ cron }), z.strictObject({ interval }), z.strictObject({ once })],
      'Give exactly one of { cron: { expression } }, { interval: { everySeconds } } and { once: { runAt } }',
    )
    .describe('Exactly one of cron, interval and once')

export const schedule = oneSchedule(cron, interval)
export const schedulePatch = oneSchedule(cron.partial(), interval.partial())

const targets = {
  agent: z.strictObject({
    message: z.string().describe('The prompt for the run. It must stand alone: this conversation is not passed on.'),
    payload: json,
    agentId: z.string().optional().describe('Leave it out to make yourself the agent of a new target'),
  }),
  message: z.strictObject({ conversationId: z.string(), text: z.string() }),
  webhook: z.strictObject({
    url: z.string(),
    method: z.string().nullish(),
    headers: z.array(z.strictObject({ name: z.string(), value: z.string().optional() })).nullish(),
    timeoutSeconds: int.nullish(),
    payload: json,
  }),
  action: z.strictObject({ name: z.string(), input: json }),
  workflow: z.strictObject({ workflowId: z.string(), input: json }),
}

const oneTarget = (adapt: (fields: z.ZodObject) => z.ZodObject) =>
  z
    .union(
      Object.entries(targets).map(([kind, fields]) => z.strictObject({ [kind]: adapt(fields) })),
      'Give exactly one of { agent: { message } }, { message: { conversationId, text } }, { webhook: { url } }, ' +
        '{ action: { name } } and { workflow: { workflowId } }',
    )
    .describe('Exactly one kind. You may target yourself (agent) or a message; the others need leave from an admin.')

const target = oneTarget((fields) => fields)
export const targetPatch = oneTarget((fields) => fields.partial())

const policy = z
  .strictObject({
    missed: z
      .enum(['FIRE_ONCE', 'FIRE_ALL', 'SKIP'])
      .nullable()
      .describe('What to do about occurrences missed in downtime'),
    overlap: z
      .enum(['SKIP', 'ALLOW', 'QUEUE', 'REPLACE'])
      .nullable()
      .describe('What to do while the previous fire is open'),
    jitterSeconds: int.nullable(),
    maxAttempts: int.nullable(),
    claimTimeoutSeconds: int.nullable(),
    silenceTimeoutSeconds: int.nullable(),
    inactivityTimeoutSeconds: int.nullable(),
    pauseAfterLosses: int.nullable(),
    pauseAfterSeconds: int.nullable(),
  })
  .partial()
  .describe('The defaults suit most jobs')

export const job = z.strictObject({
  name: z.string(),
  schedule,
  target,
  policy: policy.nullish(),
  dedupeKey: z.string().nullish().describe('A key of your choice. Creating the same job again returns the first.'),
  labels: z.array(z.string()).nullish(),
  maxRuns: int.nullish(),
  expiresAt: time.nullish(),
})

export const patch = job.extend({ schedule: schedulePatch, target: targetPatch }).partial()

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
