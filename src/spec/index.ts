// What a job is. The API's types, the checks, the jobs file, MCP's inputs, the flags and the editor all follow from it.

import type { Field, FieldType } from './field.ts'
import { jobFields } from './job.ts'
import type { Kind } from './kind.ts'
import { policyFields } from './policy.ts'
import { scheduleKinds } from './schedules.ts'
import { stepFields, stepKinds, stepPolicyFields } from './step.ts'
import { type TargetKind, type TargetOutline, targetKinds } from './targets.ts'

export type { Field, FieldType, Kind }

export interface Spec {
  job: Field[]
  schedules: Kind[]
  targets: (Omit<TargetOutline, 'describe' | 'computed'> & { computed?: Record<string, { description: string }> })[]
  policy: Field[]
  /** A workflow's step: its plain fields, its kinds of target, and the names of what its policy may set. */
  step: { fields: Field[]; kinds: TargetKind[]; policy: string[] }
}

/** The specification as plain data. The build copies it into the client, for what cannot wait for zod to load. */
export const spec: Spec = {
  job: jobFields,
  schedules: scheduleKinds,
  targets: targetKinds,
  policy: policyFields,
  step: { fields: stepFields, kinds: stepKinds, policy: stepPolicyFields.map(({ name }) => name) },
}
