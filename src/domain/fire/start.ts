import { spendFire } from '../access/quota.ts'
import type { Changes } from '../changes.ts'
import { isBusy } from '../job/status.ts'
import { isPulled } from '../job/target.ts'
import type { Fire, Job, Principal, Result, Work, Workflow } from '../model.ts'
import { dequeue, enqueue, hold } from '../task/task.ts'
import { startRun } from '../workflow/run.ts'
import { addManualFire, finishFire } from './fire.ts'
import { storeMessage } from './message.ts'
import { skipped } from './results.ts'

/** The agents and workflows that a batch of jobs refers to, by id. */
export interface References {
  agents: Map<string, Principal>
  workflows: Map<string, Workflow>
}

function barredBy({ source, fire }: Work, { agents }: References, now: Date): Result | null {
  const owner = agents.get(source.ownerId)
  if (owner?.revokedAt) return skipped('PERMISSION')
  if (isPulled(source.target) && agents.get(source.target.agentId)?.revokedAt) {
    return skipped('TARGET_UNAVAILABLE', 'the agent has been revoked')
  }
  const charged = agents.get(source.scheduledById ?? source.ownerId)
  return charged && !fire.manual && !spendFire(charged, fire, now) ? skipped('QUOTA') : null
}

/** Sends a new or held fire on its way to its target, unless something bars it. */
export function startFire(changes: Changes, work: Work, references: References): void {
  const { fire, source } = work
  const { target } = source
  changes.touch(work.job)
  dequeue(changes, work)
  const barred = barredBy(work, references, changes.now)
  if (barred) {
    finishFire(changes, work, barred)
  } else if (target.kind === 'MESSAGE') {
    fire.messageId = storeMessage(changes, fire, target)
    finishFire(changes, work, { status: 'SUCCESS', source: 'SYSTEM' })
  } else if (target.kind === 'WORKFLOW') {
    const workflow = references.workflows.get(target.workflowId)
    if (workflow) startRun(changes, work, workflow, target.input)
    else finishFire(changes, work, skipped('TARGET_UNAVAILABLE', 'the workflow is gone'))
  } else enqueue(changes, work)
}

/** Starts a fire that a person asked for. Unless the job allows overlap, it waits for the work that is under way. */
export function startManualFire(changes: Changes, job: Job, lost: Fire | undefined, references: References): Fire {
  const mustWait = job.policy.overlap !== 'ALLOW' && isBusy(job)
  const work = addManualFire(changes, job, lost)
  if (mustWait) hold(changes, work)
  else startFire(changes, work, references)
  return work.fire
}
