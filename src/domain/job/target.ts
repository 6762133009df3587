import { type Target, type TargetKind, targetOutlines } from '../../spec/targets.ts'

export type { Variable } from '../../spec/field.ts'
export { originOf, type Target, type TargetKind } from '../../spec/targets.ts'

export type WebhookTarget = Target<'WEBHOOK'>
export type MessageTarget = Target<'MESSAGE'>
export type CommandTarget = Target<'COMMAND'>

/** An agent claims these. */
export type PulledTarget = Extract<Target, { agentId: string }>
/** A node sends these. */
export type PushedTarget = Exclude<Target, PulledTarget | Target<'MESSAGE' | 'WORKFLOW' | 'PING'>>
export type StepTarget = PushedTarget | PulledTarget | MessageTarget

export const targetKinds = Object.keys(targetOutlines) as TargetKind[]

export const isForAdmins = (kind: TargetKind): boolean => targetOutlines[kind].adminsOnly === true

export const isPulled = (target: Target): target is PulledTarget => 'agentId' in target

/** What the target points at, by which jobs can be filtered. */
export function referenceOf(target: Target): string | null {
  const field = targetOutlines[target.kind].fields.find(({ reference }) => reference)
  return field ? Reflect.get(target, field.name) : null
}

export interface Destination {
  host: string
  lane: string
}

export function destinationOfUrl(url: string): Destination {
  const { origin, pathname } = new URL(url)
  return { host: origin, lane: origin + pathname }
}

/** Whether the work is done by the node itself, as an action's is, and not by a receiver at a URL. */
export const runsInProcess = ({ lane }: Destination): boolean => !lane.startsWith('http')

/** Targets that share a lane queue behind each other, and behind no others. */
export function destinationOf(target: Target): Destination {
  if (target.kind === 'WEBHOOK') return destinationOfUrl(target.url)
  const lane = isPulled(target) ? target.kind : `${target.kind} ${referenceOf(target) ?? ''}`
  return { host: lane, lane }
}

/** Holds no content, so that anyone may read it. */
export function describeTarget(target: Target, referenceName = referenceOf(target)): string {
  const { describe, label } = targetOutlines[target.kind]
  return describe?.(target, referenceName) ?? (referenceName ? `${label} ${referenceName}` : label)
}
