import { Trash2 } from 'lucide-react'
import { Fragment, useId } from 'react'
import { isClaimed, spec } from '../../client/definition.ts'
import { type Draft, targetKindIn } from '../editor/draft.ts'
import { SpecField } from '../editor/spec-field.tsx'
import { TargetFields } from '../editor/target-fields.tsx'
import { Checkbox, Help } from '../ui/fields.tsx'
import type { Binding, Fields } from '../ui/form.ts'
import { Card } from '../ui/page.tsx'
import { earlierThan } from './layout.ts'
import { STEP_POLICY, type StepDraft } from './step-draft.ts'

type StepFormProps = { form: Fields<StepDraft>; steps: StepDraft[]; onRemove: () => void }

export function StepForm({ form, steps, onRemove }: StepFormProps) {
  const asJob = form as unknown as Fields<Draft>
  const controls = (isWanted: (name: string) => boolean) =>
    spec.step.fields
      .filter(({ name }) => isWanted(name))
      .map((field) => <SpecField key={field.name} form={asJob} field={field} />)
  const forAgent = isClaimed(targetKindIn(form.values))
  const policy = STEP_POLICY.filter(({ agentsOnly }) => forAgent || !agentsOnly)
  const remove = (
    <button type="button" className="button small" disabled={steps.length === 1} onClick={onRemove}>
      <Trash2 /> Remove step
    </button>
  )
  return (
    <div className="stack editor-parts">
      <Card title="Step" aside={remove}>
        <div className="card-body stack">
          {controls((name) => name === 'name')}
          <AfterField own={form.values.key} steps={steps} {...form.bind('after')} />
          {(form.values.after.length > 0 || form.values.when !== 'SUCCEEDED') && controls((name) => name === 'when')}
        </div>
      </Card>
      <Card title="Target">
        <TargetFields form={asJob} kinds={spec.step.kinds}>
          {controls((name) => name !== 'name' && name !== 'when')}
          {form.values.templates === 'true' && <References step={form.values} steps={steps} />}
        </TargetFields>
      </Card>
      <details className="card">
        <summary className="card-header">
          <h2>Policy</h2>
          <small>Where this step differs from its job</small>
        </summary>
        <div className="card-body field-row">
          {policy.map((field) => (
            <SpecField key={field.name} form={asJob} prefix="policy." field={field} />
          ))}
        </div>
      </details>
    </div>
  )
}

/** Offers no step that comes after this one, so no cycle can be drawn. */
function AfterField({ own, steps, value, error, onChange }: Binding<number[]> & { own: number; steps: StepDraft[] }) {
  const id = useId()
  const later = earlierThan(own, (key) => steps.filter(({ after }) => after.includes(key)).map(({ key }) => key))
  const offered = steps.filter(({ key }) => key !== own && !later.has(key))
  if (offered.length === 0) return null
  return (
    <fieldset className="field" aria-describedby={id}>
      <legend>Comes after</legend>
      <div className="step-choices">
        {offered.map(({ key, name }) => (
          <Checkbox
            key={key}
            label={name || 'Unnamed'}
            value={value.includes(key)}
            onChange={(checked) => onChange(checked ? [...value, key] : value.filter((other) => other !== key))}
          />
        ))}
      </div>
      <Help id={id} hint="With none, it starts as the run does." error={error} />
    </fieldset>
  )
}

function References({ step, steps }: { step: StepDraft; steps: StepDraft[] }) {
  const earlier = earlierThan(step.key, (key) => steps.find((each) => each.key === key)?.after ?? [])
  const references = [
    ['fire.date', 'The fire’s day in the job’s time zone'],
    ['fire.scheduledFor', 'Its time, in UTC'],
    ['input', 'The input that the job gives, or a .part of that'],
    ...steps.filter(({ key }) => earlier.has(key)).map(({ name }) => [`steps.${name}.output`, 'What that step gave']),
  ]
  return (
    <dl className="references">
      {references.map(([path, meaning]) => (
        <Fragment key={path}>
          <dt className="mono">{`{{ ${path} }}`}</dt>
          <dd>{meaning}</dd>
        </Fragment>
      ))}
    </dl>
  )
}
