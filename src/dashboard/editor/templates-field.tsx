import { Fragment } from 'react'
import type { Fields } from '../ui/form.ts'
import type { Draft } from './draft.ts'
import { TEMPLATES } from './policy-fields.tsx'
import { SpecField } from './spec-field.tsx'

const REFERENCES = {
  'fire.date': "The fire's day in the job's time zone",
  'fire.scheduledFor': 'Its time, in UTC',
  'fire.id': 'Its id',
  'previous.date': 'The day of the occurrence before it',
  'previous.scheduledFor': 'The time of that occurrence',
  'previousResult.output': 'What the last success returned, or a .part of that',
}

/** The switch for references and, once it is on, what there is to refer to. */
export function TemplatesField({ form }: { form: Fields<Draft> }) {
  const { templates, target } = form.values
  // A monitor sends nothing that could hold a reference.
  if (target === 'PING') return null
  const offered = Object.entries(REFERENCES).filter(([path]) => target !== 'WORKFLOW' || !path.includes('Result'))
  return (
    <>
      <SpecField form={form} field={TEMPLATES} />
      {templates === 'true' && (
        <dl className="references">
          {offered.map(([path, meaning]) => (
            <Fragment key={path}>
              <dt>
                <code>{`{{ ${path} }}`}</code>
              </dt>
              <dd>{meaning}</dd>
            </Fragment>
          ))}
        </dl>
      )}
    </>
  )
}
