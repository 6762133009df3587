import { governs, spec } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Field } from '../../spec/index.ts'
import type { Fields } from '../ui/form.ts'
import { useEverOffered } from '../ui/in-place.ts'
import { type Draft, pathOf, targetKindIn } from './draft.ts'
import { SpecField } from './spec-field.tsx'

/** The job's own fields that open the form. Its others are here, with the policy. */
export const OPENING_FIELDS = spec.job.filter(({ name }) => name === 'name' || name === 'labels')
export const DESCRIPTION = spec.job.find(({ name }) => name === 'description') as Field
export const TEMPLATES = spec.job.find(({ name }) => name === 'templates') as Field

const FIELDS = inOrder(
  [...spec.policy, ...spec.job.filter((field) => ![...OPENING_FIELDS, DESCRIPTION, TEMPLATES].includes(field))],
  ['missed', 'overlap', 'maxAttempts'],
  [...spec.policy.filter(({ agentsOnly }) => agentsOnly).map(({ name }) => name), 'dedupeKey'],
)

export function PolicyFields({ form }: { form: Fields<Draft> }) {
  const callsBack = form.values.target === 'WEBHOOK' && form.values['target.webhook.callback'] === 'true'
  const applies = (field: Field) => !spec.policy.includes(field) || governs(field, targetKindIn(form.values), callsBack)
  return (
    <details className="card">
      <summary className="card-header">
        <h2>Policy and limits</h2>
        <small>Retries, overlaps, downtime and when to stop</small>
      </summary>
      <div className="card-body field-row">
        {FIELDS.map((field) => (
          <PolicyField key={field.name} form={form} field={field} applies={applies(field)} />
        ))}
      </div>
    </details>
  )
}

/** One that this target has no use for still shows if what it holds is refused, so that it can be put right. */
function PolicyField({ form, field, applies }: { form: Fields<Draft>; field: Field; applies: boolean }) {
  const prefix = spec.policy.includes(field) ? 'policy.' : ''
  const wasRefused = useEverOffered(Boolean(form.bind(pathOf(prefix, field)).error))
  return (applies || wasRefused) && <SpecField form={form} prefix={prefix} field={field} />
}
