import './diff.css'
import type { Definition_JobFragment as Definition } from '../generated/graphql.ts'
import { Fact, Facts } from '../ui/facts.tsx'
import { allSettings, hiddenChanges, masked } from './definition.ts'

/** The settings that differ between two versions of a job. `changedFields` also names those that cannot be read. */
export function Diff(props: { before: Definition; after: Definition; changedFields?: string[] }) {
  const before = allSettings(props.before)
  const after = allSettings(props.after)
  const changed = Object.keys({ ...before, ...after }).filter((label) => (before[label] || '') !== (after[label] || ''))
  const hidden = hiddenChanges(props.after, props.changedFields ?? []).filter((label) => !changed.includes(label))
  if (changed.length + hidden.length === 0) return null

  return (
    <div className="diff">
      <Facts>
        {changed.map((label) => (
          <Fact key={label} label={label}>
            {before[label] && <del data-tone="danger">{masked(label, before[label])}</del>}
            {after[label] && <ins data-tone="success">{masked(label, after[label])}</ins>}
            {masked(label, before[label]) === masked(label, after[label]) && <small>A hidden value changed.</small>}
          </Fact>
        ))}
        {hidden.map((label) => (
          <Fact key={label} label={label}>
            <small>A hidden value changed.</small>
          </Fact>
        ))}
      </Facts>
    </div>
  )
}
