import { spendFire } from '../access/quota.ts'
import { servesOwner } from '../access/scope.ts'
import { awaitPing } from '../call/grace.ts'
import type { Changes } from '../changes.ts'
import { isBusy } from '../job/status.ts'
import { isPulled } from '../job/target.ts'
import type { Fire, Job, Principal, Result, Tenant, Work, Workflow } from '../model.ts'
import { dequeue, enqueue, hold, waitInLine } from '../task/task.ts'
import { fillTarget, type Successes } from '../template/index.ts'
import { mayUse } from '../workflow/access.ts'
import { startRun } from '../workflow/run.ts'
import { addManualFire, finishFire } from './fire.ts'
import { storeMessage } from './message.ts'
import { skipped } from './results.ts'

/** The agents, workflows and tenants that a batch of jobs refers to, by id. */
export interface References {
  agents: Map<string, Principal>
  workflows: Map<string, Workflow>
  /** Who last changed the jobs whose workflows are for admins only. */
  authors: Map<string, Principal>
  /** Only those whose fires are limited. */
  tenants: Map<string | null, Tenant>
  /** Only of the jobs that refer to their previous result. */
  successes: Successes
}

function barredBy(
  { source, fire }: Work,
  { agents, authors, tenants, workflows }: References,
  now: Date,
): Result | null {
  const owner = agents.get(source.ownerId)
  if (owner?.revokedAt) return skipped('PERMISSION')
  const workflow = source.target.kind === 'WORKFLOW' && workflows.get(source.target.workflowId)
  if (workflow && !mayUse(authors.get(source.changedById), workflow))
    return { ...skipped('PERMISSION'), forAdmins: true }
  const worker = isPulled(source.target) ? agents.get(source.target.agentId) : undefined
  if (worker?.revokedAt) return skipped('TARGET_UNAVAILABLE', 'the agent has been revoked')
  if (worker && !servesOwner(worker, source)) return skipped('TARGET_UNAVAILABLE', 'the agent is no longer shared')
  // A tenant approves its own manual fires, so they are not free for it.
  const agent = fire.manual ? undefined : agents.get(source.scheduledById ?? source.ownerId)
  const tenant = tenants.get(source.tenantId)
  const spent = (agent || tenant) && spendFire([agent, tenant], fire, now)
  return spent ? { ...skipped('QUOTA'), ...(spent === tenant && { ofTenant: true }) } : null
}

/** Sends a new or held fire on its way to its target, unless something bars it. Its run goes on from `earlier`. */
export function startFire(changes: Changes, work: Work, references: References, earlier?: Work): void {
  const { fire, source } = work
  changes.touch(work.job)
  dequeue(changes, work)
  const barred = barredBy(work, references, changes.now)
  const { target, unfilled } = barred ? { unfilled: barred } : fillTarget(work, source.target, references.successes)
  if (!target) {
    finishFire(changes, work, unfilled)
  } else if (target.kind === 'MESSAGE') {
    fire.messageId = storeMessage(changes, fire, target)
    finishFire(changes, work, { status: 'SUCCESS', source: 'SYSTEM' })
  } else if (target.kind === 'WORKFLOW') {
    const workflow = references.workflows.get(target.workflowId)
    if (workflow) startRun(changes, work, workflow, target.input, earlier)
    else finishFire(changes, work, skipped('TARGET_UNAVAILABLE', 'the workflow is gone'))
  } else if (target.kind === 'PING') awaitPing(changes, work)
  else enqueue(changes, work, target)
  const isLimited = references.tenants.get(source.tenantId)?.maxRunning
  if (isLimited && work.task?.state === 'READY') waitInLine(changes, work.task)
}

/** Starts a fire that a person asked for. Unless the job allows overlap, it waits for the work that is under way. */
export function startManualFire(changes: Changes, job: Job, lost: Fire | undefined, references: References): Fire {
  const mustWait = job.policy.overlap !== 'ALLOW' && isBusy(job)
  const work = addManualFire(changes, job, lost)
  if (mustWait) hold(changes, work)
  else startFire(changes, work, references)
  return work.fire
}

/** Makes up for a fire with one whose run keeps the steps that succeeded. */
export function resumeRun(changes: Changes, earlier: Work, references: References): Fire {
  const work = addManualFire(changes, earlier.job, earlier.fire)
  startFire(changes, work, references, earlier)
  return work.fire
}
