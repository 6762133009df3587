// How long a monitor's fire waits for a ping, and what silence then means.
import type { Changes } from '../changes.ts'
import { finishFire } from '../fire/fire.ts'
import type { OpenWork, Outage, Result, Work } from '../model.ts'
import { silenceSince } from '../task/claim.ts'
import { enqueue } from '../task/task.ts'
import { later, MINUTE, SECOND, spanInWords } from '../time.ts'
import { silenceOf } from './call.ts'

/** How long before its occurrence a ping counts for it, as the other machine's clock may be ahead. */
export const EARLY_MS = MINUTE

/** When pings could not have been heard, or were not looked for. */
export interface Watch {
  outages: Outage[]
  watchedSince: Date | null
}

const graceMs = ({ source: { target } }: Work) => (target.kind === 'PING' ? target.graceSeconds * SECOND : 0)

export function awaitPing(changes: Changes, work: Work): void {
  work.fire.calls = { monitor: true }
  const checkAt = later(work.fire.dueAt, graceMs(work))
  Object.assign(enqueue(changes, work), { state: 'AWAITED', dueAt: null, line: null, checkAt })
  changes.hints.add('checks')
}

function mayHaveGoneUnheard({ fire, source }: Work, { outages, watchedSince }: Watch): boolean {
  const from = fire.heartbeatAt ?? Math.max(+fire.scheduledFor - EARLY_MS, +source.createdAt)
  return +(watchedSince ?? 0) > +from || outages.some(([, until]) => until > +from)
}

function verdictOn(work: Work, watch: Watch): Result {
  const { startedAt } = work.fire
  if (mayHaveGoneUnheard(work, watch)) {
    return { status: startedAt ? 'UNKNOWN' : 'SKIPPED', source: 'SYSTEM', reason: 'MISSED', call: 'UNHEARD' }
  }
  const grace = spanInWords(graceMs(work))
  return startedAt ? silenceOf('NO_END', `no ping for ${grace}`) : silenceOf('NO_PING', `no ping within ${grace}`)
}

/** Ends the fire if its grace has passed since its time or its last ping, or else sets when that could be so. */
export function judgeMonitor(changes: Changes, work: OpenWork, watch: Watch): void {
  const { dueAt, heartbeatAt } = work.fire
  const since = heartbeatAt && heartbeatAt > dueAt ? heartbeatAt : dueAt
  const left = graceMs(work) - silenceSince(since, changes.now, watch.outages)
  if (left <= 0) finishFire(changes, work, verdictOn(work, watch))
  else changes.tasks.change(Object.assign(work.task, { checkAt: later(changes.now, left) }))
}
