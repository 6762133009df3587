export interface Variable {
  name: string
  value: string
}

export interface WebhookTarget {
  kind: 'WEBHOOK'
  url: string
  method: string
  headers: Variable[]
  timeoutSeconds: number
  payload: unknown
}

export interface MessageTarget {
  kind: 'MESSAGE'
  conversationId: string
  text: string
}

export interface ActionTarget {
  kind: 'ACTION'
  name: string
  input: unknown
}

export interface AgentTarget {
  kind: 'AGENT'
  agentId: string
  message: string
  payload: unknown
}

export interface CommandTarget {
  kind: 'COMMAND'
  agentId: string
  command: string
  stdin: string | null
  env: Variable[]
  timeoutSeconds: number | null
}

export interface WorkflowTarget {
  kind: 'WORKFLOW'
  workflowId: string
  input: unknown
}

/** A node sends these. */
export type PushedTarget = WebhookTarget | ActionTarget
/** An agent claims these. */
export type PulledTarget = AgentTarget | CommandTarget
export type StepTarget = PushedTarget | MessageTarget
export type Target = StepTarget | PulledTarget | WorkflowTarget
export type TargetKind = Target['kind']

export const targetKinds = ['WEBHOOK', 'MESSAGE', 'AGENT', 'ACTION', 'WORKFLOW', 'COMMAND'] as const

export const isPulled = (target: Target): target is PulledTarget => 'agentId' in target

export const originOf = (url: string): string => new URL(url).origin

/** What the target points at, by which jobs can be filtered. */
export function referenceOf(target: Target): string | null {
  if (isPulled(target)) return target.agentId
  if (target.kind === 'MESSAGE') return target.conversationId
  if (target.kind === 'WORKFLOW') return target.workflowId
  return target.kind === 'ACTION' ? target.name : null
}

export interface Destination {
  host: string
  lane: string
}

export function destinationOfUrl(url: string): Destination {
  const { origin, pathname } = new URL(url)
  return { host: origin, lane: origin + pathname }
}

const ACTION_LANE = 'ACTION '

export const leadsToAction = ({ lane }: Destination): boolean => lane.startsWith(ACTION_LANE)

/** Targets that share a lane queue behind each other, and behind no others. */
export function destinationOf(target: Target): Destination {
  if (target.kind === 'WEBHOOK') return destinationOfUrl(target.url)
  const lane = target.kind === 'ACTION' ? ACTION_LANE + target.name : target.kind
  return { host: lane, lane }
}

/** Holds no content, so that anyone may read it. */
export function describeTarget(target: Target, referenceName = referenceOf(target)): string {
  switch (target.kind) {
    case 'WEBHOOK':
      return `${target.method} to ${originOf(target.url)}`
    case 'MESSAGE':
      return `Message in ${referenceName}`
    case 'ACTION':
      return `Action ${referenceName}`
    case 'AGENT':
      return `Agent ${referenceName}`
    case 'COMMAND':
      return `Command on ${referenceName}`
    case 'WORKFLOW':
      return `Workflow ${referenceName}`
  }
}
