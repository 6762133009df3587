import { CircleAlert, Eye, EyeOff, type LucideIcon } from 'lucide-react'
import { type ComponentProps, type ReactNode, useId, useState } from 'react'
import type { Binding } from './form.ts'
import { fullTime } from './format.ts'
import { keysOf } from './url-state.ts'
import { clockAt, instantsOf, isStored, localZone } from './zone.ts'

type Labelled = { label: string; hint?: ReactNode; error?: string }
type ControlProps = { id: string; 'aria-describedby': string; 'aria-invalid': boolean }
type Native<Tag extends 'input' | 'textarea'> = Omit<ComponentProps<Tag>, keyof Binding<string>>

function Field({ label, hint, error, children }: Labelled & { children: (props: ControlProps) => ReactNode }) {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': `${id}-help`, 'aria-invalid': Boolean(error) })}
      <Help id={`${id}-help`} hint={hint} error={error} />
    </div>
  )
}

export function Help({ id, hint, error }: Omit<Labelled, 'label'> & { id: string }) {
  return (
    <small id={id} className={error ? 'field-error' : undefined}>
      {error && <CircleAlert />}
      {error ?? hint}
    </small>
  )
}

export function TextField({ label, hint, error, onChange, ...input }: Labelled & Binding<string> & Native<'input'>) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <input
          autoComplete="off"
          spellCheck={false}
          {...control}
          {...input}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  )
}

/** Hides what is typed until asked to show it. */
export function SecretField({ label, hint, error, onChange, ...input }: Labelled & Binding<string> & Native<'input'>) {
  const [shown, setShown] = useState(false)
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <div className="secret-input">
          <input
            type={shown ? 'text' : 'password'}
            // With `off`, a browser would fill in the token that it has saved for this site.
            autoComplete="new-password"
            spellCheck={false}
            {...control}
            {...input}
            onChange={({ target }) => onChange(target.value)}
          />
          <button
            type="button"
            className="button icon"
            aria-label={`${shown ? 'Hide' : 'Show'} what I type`}
            onClick={() => setShown(!shown)}
          >
            {shown ? <EyeOff /> : <Eye />}
          </button>
        </div>
      )}
    </Field>
  )
}

export function TimeField({ value, ...props }: Labelled & Binding<string> & { required?: boolean }) {
  const clock = isStored(value) ? clockAt(Date.parse(value)) : value
  const [first, second] = clock ? instantsOf(clock) : []
  const repeated = first && second && fullTime(isStored(value) ? value : new Date(first).toISOString())
  const zone = props.required ? `In ${localZone}.` : `Optional, in ${localZone}.`
  const hint = repeated ? `Clocks show this time twice. This is ${repeated}.` : zone
  return <TextField type="datetime-local" step={1} max="9999-12-31T23:59:59" hint={hint} value={clock} {...props} />
}

export function TextArea({ label, hint, error, onChange, ...area }: Labelled & Binding<string> & Native<'textarea'>) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => <textarea rows={3} {...control} {...area} onChange={({ target }) => onChange(target.value)} />}
    </Field>
  )
}

type SelectProps<Key extends string> = Omit<Binding<Key>, 'name'> & {
  options: Record<Key, string | { label: string }>
  required?: boolean
}

const labelOf = (option: string | { label: string }) => (typeof option === 'string' ? option : option.label)

export function Select<Key extends string>({
  options,
  onChange,
  ...select
}: SelectProps<Key> & { 'aria-label'?: string }) {
  return (
    <select {...select} onChange={({ target }) => onChange(target.value as Key)}>
      {keysOf(options).map((key) => (
        <option key={key} value={key}>
          {labelOf(options[key])}
        </option>
      ))}
    </select>
  )
}

export function SelectField<Key extends string>({ label, hint, error, ...select }: Labelled & SelectProps<Key>) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => <Select {...control} {...select} />}
    </Field>
  )
}

type ChoiceProps<Key extends string> = Labelled &
  Omit<Binding<Key>, 'name'> & { options: Record<Key, { label: string; icon?: LucideIcon }>; only?: Key[] }

/** Radio buttons that look like a row of switches. */
export function Choice<Key extends string>({ label, hint, error, value, onChange, options, only }: ChoiceProps<Key>) {
  const id = useId()
  return (
    <div className="field">
      <div
        className="choice"
        role="radiogroup"
        aria-label={label}
        aria-describedby={id}
        aria-invalid={Boolean(error)}
        tabIndex={-1}
      >
        {(only ?? keysOf(options)).map((key) => {
          const Icon: LucideIcon | undefined = options[key].icon
          return (
            <label key={key}>
              <input type="radio" name={id} checked={key === value} onChange={() => onChange(key)} />
              {Icon && <Icon />}
              {options[key].label}
            </label>
          )
        })}
      </div>
      <Help id={id} hint={hint} error={error} />
    </div>
  )
}

export function Checkbox({ label, value, onChange }: { label: string } & Omit<Binding<boolean>, 'name'>) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} /> {label}
    </label>
  )
}
