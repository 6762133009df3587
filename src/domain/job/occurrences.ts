import { countBlocked, countDisplaced, noteTrouble } from '../alert/attention.ts'
import { expectPing } from '../call/expect.ts'
import type { Changes } from '../changes.ts'
import { addScheduledFire, finishFire } from '../fire/fire.ts'
import { skipped } from '../fire/results.ts'
import { type References, startFire } from '../fire/start.ts'
import type { Job, OpenWork, Work } from '../model.ts'
import { abandonRetry } from '../task/delivery.ts'
import { hold } from '../task/task.ts'
import { defer, shortened, startHeldFire } from './catch-up.ts'
import { resumeIfDue } from './lifecycle.ts'
import { type Owed, owedFires } from './missed.ts'
import { isUnclaimed, makeWay, overlapVerdict, type Past } from './overlap.ts'
import { replan } from './replan.ts'
import { hasWorkUnderWay, isEnabled } from './status.ts'
import { hasHeldFireToStart, hasRunsLeft, jitterMs, nextFireAfter, runsLeft, settleJob } from './timing.ts'

/**
 * Returns the function with which a new fire takes over an unclaimed one's wait, if that has ended meanwhile. It keeps
 * the place in the queue, and an agent that never comes is still found offline.
 */
function waitToInherit(changes: Changes, job: Job, { open }: Past): ((heir: Work) => void) | undefined {
  const waiting = open.find(isUnclaimed)
  if (!waiting) return undefined
  const { agentId, createdAt } = waiting.task
  const isTroubled = open.some(({ fire }) => fire.id === job.troubledFireId)
  return ({ fire, task }) => {
    if (waiting.task || task?.agentId !== agentId) return
    Object.assign(task, { createdAt, checkAt: changes.now })
    if (isTroubled) noteTrouble(changes, job, fire.id)
  }
}

/** A held fire that has started may have become the steps of a run. */
function stillOpen(changes: Changes, job: Job, { open }: Past): OpenWork[] {
  const queued = [...changes.queued].filter((work) => work.job === job)
  return [...new Set([...open, ...queued])].filter((work): work is OpenWork => work.task !== null)
}

function serveOccurrence(changes: Changes, job: Job, owed: Owed, past: Past, references: References): void {
  const inheritWait = waitToInherit(changes, job, past)
  const earlier = past.open.filter(({ task }) => task)
  const hadHeldFire = job.heldFires > 0
  const isCurrent = !owed.skip && !owed.catchUp
  const catchUp = isCurrent ? makeWay(changes, job, past) : owed.catchUp === true
  const verdict = owed.skip ? 'SKIP' : overlapVerdict(job, catchUp, past)
  const isBlocked = isCurrent && (verdict === 'SKIP' || (verdict === 'HOLD' && hadHeldFire))
  if (isBlocked && hasWorkUnderWay(job)) countBlocked(changes, job, 1 + owed.others, past.blocker)

  const work = addScheduledFire(changes, job, new Date(owed.at), owed.others)
  if (!hasRunsLeft(job)) job.nextFireAt = null
  if (catchUp) job.catchUpThrough = work.fire.scheduledFor
  if (verdict === 'SKIP') finishFire(changes, work, skipped(owed.skip ?? 'OVERLAP'))
  else if (verdict === 'HOLD' || owed.deferred) hold(changes, work)
  else startFire(changes, work, references)
  if (owed.deferred) defer(work, owed.deferred)
  inheritWait?.(work)
  if (earlier.some(({ task }) => !task)) countDisplaced(changes, work)
}

/** Does all that a due job asks for: gives up overtaken tries, starts a held fire, and makes the fires that it owes. */
export function serveJob(changes: Changes, job: Job, past: Past, references: References): void {
  // A job whose next fire has just moved is served in the next batch, which reads its past for that time.
  if (replan(changes, job) || resumeIfDue(changes, job)) return
  changes.touch(job)
  changes.serving = job
  const now = +changes.now - jitterMs(job)
  for (const work of past.open) abandonRetry(changes, work, past.refusals)

  const held = hasHeldFireToStart(job) && past.open.find(({ task }) => task?.state === 'HELD')
  if (held) startHeldFire(changes, held, references)

  if (job.target.kind === 'PING') expectPing(changes, job, now, references, past.fired)
  else if (job.nextFireAt && +job.nextFireAt <= now) {
    const hadSkips = job.skips !== null
    const due = owedFires(job, +job.nextFireAt, now)
    const last = due.at(-1)?.at
    if (last && last > +(job.lastScheduledFor ?? 0)) job.lastScheduledFor = new Date(last)
    job.nextFireAt = nextFireAfter(job, new Date(now))
    // What has only just been set going is neither stranded nor unclaimed.
    const earlier = held
      ? { ...past, open: job.policy.overlap === 'REPLACE' ? stillOpen(changes, job, past) : [] }
      : past
    // Fires that are made later could not tell which occurrences to pass over.
    for (const owed of past.fired || hadSkips ? due : shortened(due, runsLeft(job))) {
      if (!isEnabled(job) || !hasRunsLeft(job)) break
      if (!past.fired?.has(owed.at)) serveOccurrence(changes, job, owed, earlier, references)
    }
  }
  changes.serving = null
  settleJob(changes, job)
}
