import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'
import { number } from '../ui/format.ts'

const LabelsQuery = graphql(`
  query Labels {
    eventCursor
    labels(first: 500) { totalCount nodes { label count } }
  }
`)

/** Counting reads every job. */
const REST_MS = 3000

type PickerProps = { value: string; onChange: (label: string) => void; withCounts?: boolean }

/** The most used labels by name, and how many jobs have each. Someone without labels sees nothing. */
export function LabelPicker({ value, onChange, withCounts }: PickerProps) {
  const { data } = useLiveQuery({ query: LabelsQuery }, () => [changes.jobs()], REST_MS)
  const labels = data?.labels.nodes.toSorted((a, b) => a.label.localeCompare(b.label)) ?? []
  if (labels.length === 0 && !value) return null
  const unlisted = (data?.labels.totalCount ?? 0) - labels.length
  return (
    <select aria-label="Label" value={value} onChange={({ target }) => onChange(target.value)}>
      <option value="">Any label</option>
      {value && !labels.some(({ label }) => label === value) && <option value={value}>{value}</option>}
      {labels.map(({ label, count }) => (
        <option key={label} value={label}>
          {withCounts ? `${label} (${number(count)})` : label}
        </option>
      ))}
      {unlisted > 0 && <option disabled>Search the jobs for any of {number(unlisted)} more</option>}
    </select>
  )
}
