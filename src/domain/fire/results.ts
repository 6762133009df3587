import type { Fire, Result, ResultReason, Run, Work } from '../model.ts'

export const skipped = (reason: ResultReason, summary?: string): Result => ({
  status: 'SKIPPED',
  source: 'SYSTEM',
  reason,
  summary,
})

export const unknown = (reason: ResultReason, summary?: string): Result => ({
  status: 'UNKNOWN',
  source: 'SYSTEM',
  reason,
  summary,
})

export const succeeded = ({ status }: Result): boolean => status === 'SUCCESS' || status === 'PARTIAL'

const chosen: ResultReason[] = ['OVERLAP', 'MISSED', 'SCHEDULE_EXHAUSTED', 'CANCELLED']

/** A loss is work that should have happened and did not, as opposed to what a policy, person or agent chose. */
export function isLoss(result: Result): boolean {
  if (result.reason) return !chosen.includes(result.reason)
  return !succeeded(result) && result.status !== 'SKIPPED'
}

export const isOpen = ({ status }: Fire | Run): boolean => status === 'PENDING' || status === 'RUNNING'

/** Whether the fire's work goes on: it or its run is open, or a worker of either is heard from after a timeout. */
export const isAtWork = ({ fire, run, steps }: Pick<Work, 'fire' | 'run' | 'steps'>): boolean =>
  isOpen(run ?? fire) || fire.lateRun === 'RUNNING' || steps.some(({ lateRun }) => lateRun === 'RUNNING')

export const missedUnclaimed = (): Result => ({ ...skipped('MISSED'), unclaimed: true })

export function originOf({ manual, retryOfId, backfillId, calls }: Fire) {
  if (!manual) return 'SCHEDULE'
  if (calls?.monitor) return 'PING'
  if (backfillId) return 'BACKFILL'
  return retryOfId ? 'RETRY' : 'RUN_NOW'
}

/** Someone has asked for the fire, and will look at its result. A ping outside the schedule has no such person. */
export const isByHand = ({ manual, calls }: Fire): boolean => manual && !calls?.monitor

/** A monitor's work is not started by us, so it has none. */
export function latenessMs({ startedAt, dueAt, calls }: Fire): number | null {
  return calls?.monitor ? null : startedAt && Math.max(0, +startedAt - +dueAt)
}
