// What a job is. The API's types, the checks, the jobs file, MCP's inputs, the flags and the editor all follow from it.
import { jobFields } from './job.ts'
import { policyFields } from './policy.ts'
import { scheduleKinds } from './schedules.ts'
import { targetKinds } from './targets.ts'

export type { Field, FieldType } from './field.ts'
export type { Kind } from './kind.ts'
export type { TargetOutline } from './targets.ts'

/** The specification without its rules. The build copies its data into the client, for what cannot wait for zod. */
export const spec = { job: jobFields, schedules: scheduleKinds, targets: targetKinds, policy: policyFields }
