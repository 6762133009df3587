// A definition that an older release stored lacks the fields that have been added since.
import { defaultsOf } from './field.ts'
import { type Policy, policyFields } from './policy.ts'
import { scheduleKinds } from './schedules.ts'
import { stepFields } from './step.ts'
import { type TargetKind, targetKinds, targets } from './targets.ts'

type Defaults = [name: string, value: unknown][]

/** `server` holds the defaults that the operator has set. */
export const defaultPolicy = (kind: TargetKind, server?: Partial<Policy>): Policy => ({
  ...(defaultsOf(policyFields) as Policy),
  ...server,
  ...targets[kind].policy,
})

const byKind = new Map<string, Defaults>([
  ...scheduleKinds.map(({ name, fields }) => [name, Object.entries(defaultsOf(fields))] as const),
  ...targetKinds.map(({ kind, fields }) => [kind, Object.entries(defaultsOf(fields))] as const),
])
const policyByKind = new Map(targetKinds.map(({ kind }) => [kind, Object.entries(defaultPolicy(kind))]))
const policyDefaults = Object.entries(defaultsOf(policyFields))

/** In place and without checks, as every job of a herd passes through here. */
function fill(stored: Record<string, unknown>, defaults: Defaults = []): void {
  for (const [name, value] of defaults) if (stored[name] === undefined) stored[name] = value
}

export const completeKind = (scheduleOrTarget: { kind: string }): void =>
  fill(scheduleOrTarget, byKind.get(scheduleOrTarget.kind))

export const completePolicy = (policy: Partial<Policy>, kind?: TargetKind): void =>
  fill(policy, (kind && policyByKind.get(kind)) ?? policyDefaults)

const stepDefaults = Object.entries(defaultsOf(stepFields))

/** The steps of a workflow that was saved as a plain list each come after the one before. */
export function completeSteps(steps: { name: string; after?: string[]; target?: { kind: string } }[]): void {
  steps.forEach((step, index) => {
    const before = steps[index - 1]
    step.after ??= before ? [before.name] : []
    fill(step, stepDefaults)
    if (step.target) completeKind(step.target)
  })
}
