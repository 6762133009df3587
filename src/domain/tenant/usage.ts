import type { PeriodRequest } from '../fire/statistics.ts'
import { refuse } from '../refusal.ts'
import { DAY, MINUTE } from '../time.ts'

export interface UsagePeriod {
  since: Date
  until: Date
}

export interface UsageSum {
  outcome: string
  fires: number
  runMs: number
}

/** The last day unless told otherwise, widened to whole minutes. */
export function usagePeriodOf(request: PeriodRequest, now: Date): UsagePeriod {
  const until = +(request.until ?? now)
  const since = +(request.since ?? until - DAY)
  if (since >= until) refuse('INVALID_INPUT', 'since must be before until.', ['since'])
  return { since: new Date(Math.floor(since / MINUTE) * MINUTE), until: new Date(Math.ceil(until / MINUTE) * MINUTE) }
}
