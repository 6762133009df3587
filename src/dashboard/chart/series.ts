import type { Outcome } from '../fires/outcome.ts'
import type { Chart_TallyFragment as Tally } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'

export const TallyFragment = graphql(`
  fragment Chart_tally on Tally {
    start fires success partial failed skipped timeout unknown handedOff failedRuns meanLatenessMs maxLatenessMs
    meanRunMs maxRunMs
  }
`)

/** From the baseline up, where trouble is easiest to compare. */
export const SERIES: { outcome: Outcome; count: (tally: Tally) => number }[] = [
  { outcome: 'FAILED', count: (tally) => tally.failed + tally.failedRuns },
  { outcome: 'TIMEOUT', count: (tally) => tally.timeout },
  { outcome: 'UNKNOWN', count: (tally) => tally.unknown },
  { outcome: 'PARTIAL', count: (tally) => tally.partial },
  { outcome: 'SKIPPED', count: (tally) => tally.skipped },
  { outcome: 'HANDED_OFF', count: (tally) => tally.handedOff - tally.failedRuns },
  { outcome: 'SUCCESS', count: (tally) => tally.success },
]

/** A round number to end an axis on, whose half is whole too. */
export function axisTop(values: number[]) {
  const most = Math.max(2, ...values)
  const magnitude = 10 ** Math.floor(Math.log10(most))
  const rounds = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].map((step) => Math.round(step * magnitude))
  return rounds.find((round) => round >= most && round % 2 === 0) ?? 10 * magnitude
}

/** What the chart can show below the results. A monitor's work starts elsewhere, so it has no lateness. */
export const MEASURES = {
  lateness: { label: 'Lateness', mean: 'meanLatenessMs', max: 'maxLatenessMs', said: 'late', none: 'Nothing started' },
  runTime: { label: 'Run time', mean: 'meanRunMs', max: 'maxRunMs', said: 'long', none: 'Nothing was timed' },
} as const

export type Measure = keyof typeof MEASURES

export const chartTitle = (measure: Measure) => `Results and ${MEASURES[measure].label.toLowerCase()}`
