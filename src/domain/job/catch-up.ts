// A long catch-up is two fires: its first, and its last, which is held and counts those in between as missed. Each of
// these gets its own fire when its turn comes. So every occurrence is accounted for, however the catch-up ends.
import type { Changes } from '../changes.ts'
import { addScheduledFire } from '../fire/fire.ts'
import { type References, startFire } from '../fire/start.ts'
import type { OpenWork, Work } from '../model.ts'
import { dateOrNull } from '../time.ts'
import type { Deferred, Owed } from './missed.ts'
import { timelineOfJob } from './timeline.ts'
import { hasHeldFireToStart, hasRunsLeft } from './timing.ts'

/** A catch-up of no more fires than this is made whole. It also bounds how many are made in one turn. */
const MADE_AT_ONCE = 20

/** Leaves the first and the last of a long catch-up. */
export function shortened(due: Owed[], runsLeft: number): Owed[] {
  const count = Math.min(due.length, runsLeft)
  const [first, second, last] = [due[0], due[1], due[count - 1]]
  if (count <= MADE_AT_ONCE || !first || !second || !last) return due
  return [first, { ...last, deferred: { from: second.at, count: count - 2 } }]
}

/** Has a held fire stand for earlier occurrences. They count as runs already, so that `maxRuns` keeps their places. */
export function defer({ job, fire, task }: Work, { from, count }: Deferred): void {
  Object.assign(task ?? {}, { owed: count, owedFrom: new Date(from) })
  fire.missedOccurrences += count
  job.runCount += count
  if (!hasRunsLeft(job)) job.nextFireAt = null
}

function startOwedFire(changes: Changes, { job, source, fire, task }: OpenWork, at: Date, references: References) {
  const next = timelineOfJob({ ...source, skips: null }).next(+at, +fire.scheduledFor - 1)
  task.owed = (task.owed ?? 1) - 1
  task.owedFrom = dateOrNull(task.owed > 0 ? next : null)
  changes.tasks.change(task)
  fire.missedOccurrences--
  changes.fires.change(fire)
  job.runCount--
  startFire(changes, addScheduledFire(changes, job, at, 0, source), references)
}

/** Starts the oldest held fire or, before it, the next occurrences that it stands for. */
export function startHeldFire(changes: Changes, held: OpenWork, references: References): void {
  for (let made = 0; made < MADE_AT_ONCE && held.task && hasHeldFireToStart(held.job); made++) {
    if (!held.task.owedFrom) {
      startFire(changes, held, references)
      return
    }
    startOwedFire(changes, held, held.task.owedFrom, references)
  }
}
