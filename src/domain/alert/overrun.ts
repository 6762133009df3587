// Work that takes long is reported, and never stopped for it.
import type { Changes } from '../changes.ts'
import { isAtWork, isByHand } from '../fire/results.ts'
import type { Fire, Job, Policy, RunWatch, Work } from '../model.ts'
import { later, plural, SECOND, spanInWords } from '../time.ts'
import { raiseIncident } from './incident.ts'
import { nameOfFire, notify } from './notify.ts'

const NEVER_STOPPED = 'It is never stopped by itself. Find out whether it is stuck, and stop it if so.'

/** No fire can overrun sooner than this, however and whenever it starts. */
export function watchRun(changes: Changes, { id, lineageId }: Fire, { warnAfterSeconds }: Policy): void {
  if (!warnAfterSeconds) return
  changes.runWatches.add({ id, lineageId, dueAt: later(changes.now, warnAfterSeconds * SECOND) })
}

/** Warns if the fire's time is up, and otherwise looks again when it can be. */
export function checkRun(changes: Changes, watch: RunWatch, work: Work): void {
  const { fire, source } = work
  const limitMs = source.policy.warnAfterSeconds * SECOND
  const dueAt = later(fire.startedAt ?? changes.now, limitMs)
  if (isAtWork(work) && dueAt > changes.now) {
    changes.runWatches.change({ ...watch, dueAt })
    return
  }
  changes.runWatches.remove(watch)
  if (!isAtWork(work)) return
  const limit = limitMs % (60 * SECOND) === 0 ? spanInWords(limitMs) : plural(limitMs / SECOND, 'second')
  const happened = `has run for more than ${limit}`
  const inIncident = !isByHand(fire) && raiseIncident(changes, work, 'OVERRUN', { happened, hint: NEVER_STOPPED })
  notify(changes, work, 'OVERRUN', `${nameOfFire(fire)} ${happened}, and goes on`, inIncident)
}

function report(changes: Changes, job: Job, fireId: string, happened: string, hint: string): void {
  const subject = { job, fire: { id: fireId, cronJobId: job.id } }
  const inIncident = raiseIncident(changes, subject, 'OVERRUN', { happened, hint })
  notify(changes, subject, 'OVERRUN', `its fire ${happened}`, inIncident)
}

export function reportStuck(changes: Changes, job: Job, fireId: string): void {
  report(changes, job, fireId, 'looks stuck, and keeps later ones from running', NEVER_STOPPED)
}

export function reportDisplacing(changes: Changes, job: Job, fireId: string): void {
  const hint = 'If the work takes longer than the interval, choose another overlap policy.'
  report(changes, job, fireId, 'follows several that were each called off by the next', hint)
}
