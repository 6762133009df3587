import { z } from 'zod'

// Shapes and teaching only. The server checks the values, so that no rule is written twice.

export const time = z.string().describe('ISO 8601 with an offset, such as 2030-01-31T09:00:00Z')
const bounds = { startAt: time.optional(), endAt: time.optional() }
const json = z.unknown().optional()

export const schedule = z
  .union(
    [
      z.strictObject({
        cron: z.strictObject({
          expression: z.string().describe('Five fields, six with seconds first, or a macro such as @daily'),
          timezone: z.string().optional().describe("An IANA zone. The default is UTC, so give the user's own."),
          ...bounds,
        }),
      }),
      z.strictObject({ interval: z.strictObject({ everySeconds: z.int(), ...bounds }) }),
      z.strictObject({ once: z.strictObject({ runAt: time }) }),
    ],
    'Give exactly one of { cron: { expression } }, { interval: { everySeconds } } and { once: { runAt } }',
  )
  .describe('Exactly one of cron, interval and once')

export const target = z
  .union(
    [
      z.strictObject({
        agent: z.strictObject({
          message: z
            .string()
            .describe('The prompt for the run. It must stand alone: this conversation is not passed on.'),
          payload: json,
          agentId: z.string().optional().describe('Leave it out to target yourself'),
        }),
      }),
      z.strictObject({ message: z.strictObject({ conversationId: z.string(), text: z.string() }) }),
      z.strictObject({
        webhook: z.strictObject({
          url: z.string(),
          method: z.string().optional(),
          headers: z.array(z.strictObject({ name: z.string(), value: z.string().optional() })).optional(),
          timeoutSeconds: z.int().optional(),
          payload: json,
        }),
      }),
      z.strictObject({ action: z.strictObject({ name: z.string(), input: json }) }),
      z.strictObject({ workflow: z.strictObject({ workflowId: z.string(), input: json }) }),
    ],
    'Give exactly one of { agent: { message } }, { message: { conversationId, text } }, { webhook: { url } }, ' +
      '{ action: { name } } and { workflow: { workflowId } }',
  )
  .describe('Exactly one kind. You may target yourself (agent) or a message; the others need leave from an admin.')

const policy = z
  .strictObject({
    missed: z.enum(['FIRE_ONCE', 'FIRE_ALL', 'SKIP']).describe('What to do about occurrences missed in downtime'),
    overlap: z.enum(['SKIP', 'ALLOW', 'QUEUE', 'REPLACE']).describe('What to do while the previous fire is open'),
    jitterSeconds: z.int(),
    maxAttempts: z.int(),
    claimTimeoutSeconds: z.int(),
    silenceTimeoutSeconds: z.int(),
    inactivityTimeoutSeconds: z.int(),
    pauseAfterLosses: z.int(),
    pauseAfterSeconds: z.int(),
  })
  .partial()
  .describe('The defaults suit most jobs')

export const job = z.strictObject({
  name: z.string(),
  schedule,
  target,
  policy: policy.optional(),
  dedupeKey: z.string().nullish().describe('A key of your choice. Creating the same job again returns the first.'),
  labels: z.array(z.string()).optional(),
  maxRuns: z.int().nullish(),
  expiresAt: time.nullish(),
})

export const id = z.string().describe("The job's id")
export const expectedVersion = z.int().describe("The job's version as you last read it. On DRIFT, read the job again.")
export const idempotencyKey = z
  .string()
  .optional()
  .describe('Repeat a call with the same key, and it happens only once')
export const dryRun = z.boolean().optional().describe('Check the input and show the next occurrences, but save nothing')
export const page = {
  first: z.int().default(20).describe('The page size, 100 at most'),
  after: z.string().optional().describe('pageInfo.endCursor of the previous page'),
}

export const jobStatus = z.enum(['ACTIVE', 'PAUSED', 'FIRING', 'COMPLETED', 'CANCELLED', 'EXPIRED', 'FAILED'])
export const fireStatus = z.enum(['PENDING', 'RUNNING', 'HANDED_OFF', 'FINISHED'])
export const resultStatus = z.enum(['SUCCESS', 'PARTIAL', 'FAILED', 'SKIPPED', 'TIMEOUT', 'UNKNOWN'])
