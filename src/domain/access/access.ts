import { isEnabled, type JobAction, jobActions, obstacleTo } from '../job/status.ts'
import { isForAdmins, isPulled, type Target, type TargetKind, targetKinds } from '../job/target.ts'
import { nextFireAfter } from '../job/timing.ts'
import type { Actor, GrantLevel, Job, JobVersion, Principal, Role, Workflow } from '../model.ts'
import { refuse } from '../refusal.ts'
import { mayUse } from '../workflow/access.ts'

export const DEFAULT_MAX_LIVE_JOBS = 1000

/** The groups of roles that a field of the API can be for. */
export const audiences = {
  everyone: ['ADMIN', 'EDITOR', 'VIEWER', 'AGENT'],
  authors: ['ADMIN', 'EDITOR', 'AGENT'],
  people: ['ADMIN', 'EDITOR', 'VIEWER'],
  editors: ['ADMIN', 'EDITOR'],
  admins: ['ADMIN'],
  agents: ['AGENT'],
} satisfies Record<string, Role[]>

export type Audience = keyof typeof audiences

/** Whose dedupe keys and quota a new job counts under. People share the empty one. */
export const ownerIdOf = ({ id, role }: Principal): string => (role === 'AGENT' ? id : '')

/** The given grants, raised to the floor: MANAGE for the agent that made the job, READ for the one it targets. */
export function grantsOf({ grants, target, ownerId }: JobVersion): Record<string, GrantLevel> {
  return {
    ...(isPulled(target) && { [target.agentId]: 'READ' }),
    ...grants,
    ...(ownerId && { [ownerId]: 'MANAGE' }),
  }
}

export const readersOf = (job: JobVersion): string[] => Object.keys(grantsOf(job))

export const mayReadContent = (principal: Principal): boolean => principal.role !== 'VIEWER'

export function mayManage(principal: Principal, current: JobVersion): boolean {
  return principal.role === 'AGENT' ? grantsOf(current)[principal.id] === 'MANAGE' : principal.role !== 'VIEWER'
}

export function requireManage(principal: Principal, current: JobVersion): void {
  if (!mayManage(principal, current)) refuse('FORBIDDEN', 'You may read this job, but not manage it.', ['id'])
}

function targetKindsOfRole({ role, allowedTargets }: Principal): TargetKind[] {
  if (role === 'VIEWER') return []
  if (role === 'AGENT') return targetKinds.filter((kind) => kind === 'MESSAGE' || allowedTargets.includes(kind))
  return targetKinds.filter((kind) => !isForAdmins(kind) || role === 'ADMIN')
}

type Placed = Principal & Pick<Actor, 'tenant'>

/** Inside a tenant its list holds for everyone, admins too. */
export const tenantAllows = ({ tenant }: Pick<Actor, 'tenant'>, kind: TargetKind): boolean =>
  !tenant || (!isForAdmins(kind) && tenant.allowedTargets.includes(kind))

/** The kinds of target that the principal may give a job. An agent needs AGENT among its own only for other agents. */
export const targetKindsOf = (principal: Placed): TargetKind[] =>
  targetKindsOfRole(principal).filter((kind) => tenantAllows(principal, kind))

export function mayTarget(principal: Actor, target: Target): boolean {
  if (targetKindsOf(principal).includes(target.kind)) return true
  if (target.kind !== 'AGENT' || !tenantAllows(principal, 'AGENT')) return false
  return target.agentId === principal.id || principal.sharedAgentIds.includes(target.agentId)
}

/** An agent may list the actions or workflows only if it may use them, and so may a tenant the service's actions. */
export const mayBrowse = (principal: Placed, kind: 'ACTION' | 'WORKFLOW'): boolean =>
  (principal.role !== 'AGENT' || principal.allowedTargets.includes(kind)) &&
  (kind === 'WORKFLOW' || tenantAllows(principal, kind))

export function requireTenantAllows(principal: Pick<Actor, 'tenant'>, kind: TargetKind, field: string[] | null): void {
  if (tenantAllows(principal, kind)) return
  const unless = isForAdmins(kind) ? '' : ', unless an admin adds it to its allowedTargets'
  refuse('FORBIDDEN', `This tenant may not use the target ${kind}${unless}.`, field)
}

function forbid(kind: TargetKind, field: string[]): never {
  const message = isForAdmins(kind)
    ? `Only an admin may create, change or duplicate a job or a workflow that runs a ${kind.toLowerCase()}.`
    : `An agent may target only itself or a message, unless an admin adds ${kind} to its allowedTargets.`
  refuse('FORBIDDEN', message, field)
}

/** Comes before any look at the target, so that a refused caller learns nothing about it. */
export function requireKind(principal: Actor, kind: TargetKind): void {
  requireTenantAllows(principal, kind, ['target'])
  if (kind !== 'AGENT' && !targetKindsOf(principal).includes(kind)) forbid(kind, ['target'])
}

export function requireTarget(principal: Actor, target: Target, field: string[]): void {
  requireTenantAllows(principal, target.kind, field)
  if (!mayTarget(principal, target)) forbid(target.kind, field)
}

/** `workflow` is the one that the job starts. */
export function availableActions(
  principal: Actor,
  job: Job,
  current: Job,
  now: Date,
  workflow: Workflow | null,
): JobAction[] {
  if (!mayManage(principal, current)) return []
  const offered: readonly JobAction[] = mayUse(principal, workflow) ? jobActions : ['PAUSE', 'CANCEL']
  const applies: Record<JobAction, () => boolean> = {
    UPDATE: () => !isForAdmins(job.target.kind) || mayTarget(principal, job.target),
    PAUSE: () => isEnabled(job),
    RESUME: () => !isEnabled(job) && nextFireAfter(job, now) !== null,
    RUN_NOW: () => true,
    CANCEL: () => true,
    DUPLICATE: () => mayTarget(principal, job.target),
  }
  return offered.filter((action) => !obstacleTo(action, job) && applies[action]())
}
