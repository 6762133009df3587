import { type Evidence, groupBy, show } from './evidence.ts'

/** The harness backfills jobs of every second, over spans in which nothing has run. */
const STEP_MS = 1000

/** Each backfill has ended, with one fire for each occurrence of its span, and has counted them rightly. */
export function* checkBackfills({ backfills, fires, runs }: Evidence): Iterable<string> {
  const firesOf = groupBy(fires, ({ backfillId }) => backfillId)
  const succeededRuns = new Set(runs.filter(({ status }) => status === 'SUCCEEDED').map(({ fireId }) => fireId))
  for (const { id, status, from, until, succeeded, counted } of backfills) {
    const owed = Array.from({ length: (until - from) / STEP_MS }, (_, index) => from + index * STEP_MS)
    const own = firesOf(id)
    const made = own.map(({ scheduledFor }) => scheduledFor).sort((a, b) => a - b)
    if (status !== 'COMPLETED') yield `${id} is ${status} at the end`
    if (show(made) !== show(owed)) yield `${id} is owed fires for ${show(owed)}, and made them for ${show(made)}`
    const successes = own.filter(
      ({ id, resultStatus }) => resultStatus === 'SUCCESS' || resultStatus === 'PARTIAL' || succeededRuns.has(id),
    ).length
    // A late report can make a success of a timeout.
    const timeouts = own.filter(({ resultStatus }) => resultStatus === 'TIMEOUT').length
    if (counted !== own.length || succeeded < successes || succeeded > successes + timeouts) {
      yield `${id} counts ${succeeded} successes in ${counted} fires, and has ${successes} in ${own.length}`
    }
  }
}
