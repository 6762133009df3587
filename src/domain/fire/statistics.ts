import type { Tally as TallyRow } from '../../generated/client.ts'
import type { Ended } from '../changes.ts'
import { uniqueId } from '../ids.ts'
import type { Fire } from '../model.ts'
import { refuse } from '../refusal.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts'
import { latenessMs } from './results.ts'

export const MAX_BUCKETS = 1500
export const USUAL_BUCKETS = 60
const roundSizes = [MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY]

type Measures = Omit<TallyRow, 'id' | 'minute' | 'fresh'>

/** The fires of one outcome in one bucket of a period. */
export type Sum = Measures & { bucket: number }

/** From the start of a fire to its end, or to that of its workflow run. A message or a lone ping has no run time. */
function addRunTime(row: TallyRow, { startedAt }: Fire, finishedAt: Date | null): void {
  if (!startedAt || !finishedAt || finishedAt <= startedAt) return
  const ms = +finishedAt - +startedAt
  row.timed++
  row.runSumMs += ms
  row.runMaxMs = Math.max(row.runMaxMs ?? 0, ms)
}

/** Sums what has just ended, by minute and outcome. A failed run moves its fire from HANDED_OFF to RUN_FAILED. */
export function tally({ fires, runs }: Ended): TallyRow[] {
  const rows = new Map<string, TallyRow>()
  function rowOf({ scheduledFor }: Fire, outcome: string): TallyRow {
    const minute = Math.floor(+scheduledFor / MINUTE) * MINUTE
    const row = rows.get(outcome + minute) ?? {
      id: uniqueId(),
      minute: new Date(minute),
      outcome,
      fires: 0,
      started: 0,
      latenessSumMs: 0,
      latenessMaxMs: null,
      timed: 0,
      runSumMs: 0,
      runMaxMs: null,
      fresh: true,
    }
    rows.set(outcome + minute, row)
    return row
  }

  for (const fire of fires) {
    const row = rowOf(fire, fire.resultStatus ?? 'HANDED_OFF')
    row.fires++
    addRunTime(row, fire, fire.finishedAt)
    const lateness = latenessMs(fire)
    if (lateness === null) continue
    row.started++
    row.latenessSumMs += lateness
    row.latenessMaxMs = Math.max(row.latenessMaxMs ?? 0, lateness)
  }
  for (const { run, fire } of runs) {
    addRunTime(rowOf(fire, 'HANDED_OFF'), fire, run.finishedAt)
    if (run.status !== 'FAILED') continue
    rowOf(fire, 'HANDED_OFF').fires--
    rowOf(fire, 'RUN_FAILED').fires++
  }
  return [...rows.values()]
}

export interface Period {
  since: Date
  until: Date
  bucketMs: number
}

export interface PeriodRequest {
  since?: Date | null
  until?: Date | null
  bucketSeconds?: number | null
}

/** The last day unless told otherwise, widened to whole buckets. */
export function periodOf(request: PeriodRequest, now: Date): Period {
  const until = +(request.until ?? now)
  const since = +(request.since ?? until - DAY)
  if (since >= until) refuse('INVALID_INPUT', 'since must be before until.', ['since'])
  const fitting = (until - since) / USUAL_BUCKETS
  const usual = roundSizes.find((size) => size >= fitting) ?? Math.ceil(fitting / DAY) * DAY
  const bucketMs = request.bucketSeconds == null ? usual : request.bucketSeconds * SECOND
  if (bucketMs <= 0 || bucketMs % MINUTE !== 0) {
    refuse('INVALID_INPUT', 'bucketSeconds must be a positive multiple of 60.', ['bucketSeconds'])
  }
  if ((until - since) / bucketMs > MAX_BUCKETS) {
    refuse('INVALID_INPUT', `bucketSeconds gives more than ${MAX_BUCKETS} buckets for this period.`, ['bucketSeconds'])
  }
  return {
    since: new Date(Math.floor(since / bucketMs) * bucketMs),
    until: new Date(Math.ceil(until / bucketMs) * bucketMs),
    bucketMs,
  }
}

export interface Bucket {
  start: Date
  sums: Measures[]
}

export function bucketsOf({ since, until, bucketMs }: Period, sums: Sum[]): Bucket[] {
  const buckets = Array.from(
    { length: (+until - +since) / bucketMs },
    (_, index): Bucket => ({ start: new Date(+since + index * bucketMs), sums: [] }),
  )
  for (const sum of sums) buckets[sum.bucket]?.sums.push(sum)
  return buckets
}
