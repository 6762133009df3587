import type { ReactNode } from 'react'
import type { Field, FieldType } from '../../spec/index.ts'
import { PoolPicker } from '../pools/pool-picker.tsx'
import { Checkbox, SelectField, TextArea, TextField, TimeField } from '../ui/fields.tsx'
import type { Binding, Fields } from '../ui/form.ts'
import { words } from '../ui/format.ts'
import { type Draft, pathOf, type Secret } from './draft.ts'
import { ActionPicker, AgentPicker, WorkflowPicker } from './pickers.tsx'
import { SecretsField } from './secrets-field.tsx'

type Props = Binding<string> & { label: string; hint?: string; required: boolean }
type Control = (props: Props, field: Field) => ReactNode

const codeStyle = ({ code }: Field) => code && { className: 'mono', spellCheck: false }

const line: Control = (props, field) => (
  <TextField
    placeholder={field.editor?.placeholder}
    inputMode={field.editor?.inputMode}
    {...codeStyle(field)}
    {...props}
  />
)

const select: Control = ({ required: _, ...props }, { editor, choice }) => {
  const options =
    editor?.options ?? Object.fromEntries(Object.keys(choice?.values ?? {}).map((key) => [key, words(key)]))
  // The API may have stored a value that is not on offer here.
  return <SelectField options={{ ...options, [props.value]: options[props.value] ?? props.value }} {...props} />
}

const CONTROLS: Record<Exclude<FieldType, 'secrets'>, Control> = {
  text: (props, field) => (field.editor?.options ? select : line)(props, field),
  labels: line,
  choice: select,
  prose: (props, field) => (
    <TextArea {...codeStyle(field)} {...props} hint={props.hint ?? (!field.required && 'Optional.')} />
  ),
  json: (props, field) => (
    <TextArea placeholder="{ }" {...codeStyle(field)} {...props} hint={props.hint ?? 'Optional JSON.'} />
  ),
  integer: (props, { editor, required }) => (
    <TextField inputMode="numeric" placeholder={editor?.placeholder ?? (required ? '' : 'Default')} {...props} />
  ),
  instant: ({ hint: _, ...props }) => <TimeField {...props} />,
  boolean: ({ label, value, onChange }) => (
    <Checkbox label={label} value={value === 'true'} onChange={(checked) => onChange(String(checked))} />
  ),
}

/** The control for a field of the specification. `prefix` is the path up to it, such as `target.webhook.`. */
export function SpecField({ form, prefix = '', field }: { form: Fields<Draft>; prefix?: string; field: Field }) {
  const { type, unit, reference, required, editor } = field
  const label = editor?.label ?? (unit ? `${field.label} in ${unit}` : field.label)
  const binding = form.bind(pathOf(prefix, field)) as Binding<string> & Binding<Secret[]>
  if (type === 'secrets') return <SecretsField label={label} noun={field.secret ?? 'value'} {...binding} />
  if (reference === 'agent') return <AgentPicker label={label} {...binding} />
  if (reference === 'workflow') return <WorkflowPicker {...binding} />
  if (reference === 'pool') return <PoolPicker label={label} {...binding} />
  if (reference === 'action') return <ActionPicker {...binding} />
  return CONTROLS[type]({ label, hint: editor?.hint, required, ...binding }, field)
}
