// What an apply does, as lists under the words that name each kind of change.
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { enabledChangeOf } from './diff.ts'
import type { Step } from './plan.ts'

type Summary = Record<string, unknown[]>

export function summariseJobs(steps: Step[], cancelled: Pick<JobDefinitionFragment, 'dedupeKey' | 'lineageId'>[]) {
  const keysOf = (keep: (step: Step) => boolean) => steps.filter(keep).map(({ spec }) => spec.key)
  return {
    created: keysOf(({ action }) => action === 'create'),
    updated: steps.flatMap((step) =>
      step.action === 'update' ? { key: step.spec.key, changedFields: step.changedFields } : [],
    ),
    paused: keysOf((step) => enabledChangeOf(step) === 'pause'),
    resumed: keysOf((step) => enabledChangeOf(step) === 'resume'),
    cancelled: cancelled.map(({ dedupeKey, lineageId }) => dedupeKey ?? lineageId),
    unchanged: keysOf((step) => ['unchanged', 'ended'].includes(step.action) && !enabledChangeOf(step)),
  }
}

export const countChanges = (summaries: Summary[]): number =>
  summaries.flatMap(({ unchanged: _, ...changes }) => Object.values(changes).flat()).length

const totalsOf = (summary: Summary) =>
  Object.entries(summary)
    .flatMap(([word, { length }]) => (length > 0 ? `${length} ${word}` : []))
    .join(', ')

/** The jobs go unnamed in a file that has nothing else. */
export function describeTotals(jobs: Summary, others: Record<string, Summary>): string {
  const rest = Object.entries(others).map(([section, summary]) => `${section}: ${totalsOf(summary)}`)
  if (rest.length === 0) return `${totalsOf(jobs) || 'No jobs'}.`
  return `${[...(totalsOf(jobs) ? [`jobs: ${totalsOf(jobs)}`] : []), ...rest].join('; ')}.`
}
