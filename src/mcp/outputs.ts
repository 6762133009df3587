import { z } from 'zod'
import { fireStatus, jobStatus, resultStatus } from './inputs.ts'

// What a host may rely on. The objects are open, since an answer has all the fields that the client selects.

const time = z.string().nullable()
const result = z.looseObject({ status: resultStatus, reason: z.string().nullable(), summary: z.string().nullable() })
const fireInBrief = { id: z.string(), scheduledFor: z.string(), status: fireStatus, result: result.nullable() }

export const fire = z.looseObject({ ...fireInBrief, delivery: z.looseObject({ status: z.string() }) })

export const jobInBrief = z.looseObject({
  id: z.string(),
  version: z.int(),
  name: z.string(),
  status: jobStatus,
  enabled: z.boolean(),
  labels: z.array(z.string()),
  nextFireAt: time,
  lastFire: z.looseObject(fireInBrief).nullable(),
})

const described = z.looseObject({ description: z.string() })

export const job = jobInBrief.extend({
  schedule: described,
  target: described,
  diagnosis: z.looseObject({ summary: z.string(), hint: z.string().nullable() }),
})

export const pageInfo = z.looseObject({ hasNextPage: z.boolean(), endCursor: z.string().nullable() })

export const occurrences = z.array(z.string())

export const savedJob = { cronJob: job.nullable().describe('Null after a dry run'), nextOccurrences: occurrences }

export const request = {
  confirmation: z.looseObject({ id: z.string(), status: z.string(), summary: z.string(), expiresAt: z.string() }),
  next: z.string().optional(),
}
