import { Eye, EyeOff, Plus, X } from 'lucide-react'
import { useId, useState } from 'react'
import { Help } from '../ui/fields.tsx'
import type { Binding } from '../ui/form.ts'
import type { Secret } from './draft.ts'

/** Names with values that can be written but never read back. */
export function SecretsField({
  label,
  noun,
  value: secrets,
  error,
  onChange,
}: Binding<Secret[]> & { label: string; noun: string }) {
  const id = useId()
  const [shown, setShown] = useState(false)
  const edit = (key: number, change: Partial<Secret>) =>
    onChange(secrets.map((secret) => (secret.key === key ? { ...secret, ...change } : secret)))
  const add = () => onChange([...secrets, { key: (secrets.at(-1)?.key ?? 0) + 1, name: '', value: '', stored: false }])
  const shared = { autoComplete: 'off', spellCheck: false, 'aria-invalid': Boolean(error), 'aria-describedby': id }

  return (
    <fieldset className="field">
      <legend>{label}</legend>
      {secrets.map(({ key, name, value, stored }, index) => (
        <div key={key} className="secret">
          <input
            {...shared}
            aria-label={`Name of ${noun} ${index + 1}`}
            placeholder="Name"
            readOnly={stored}
            value={name}
            onChange={({ target }) => edit(key, { name: target.value })}
          />
          <input
            {...shared}
            aria-label={`Value of ${noun} ${index + 1}`}
            type={shown ? 'text' : 'password'}
            // With `off`, a browser would fill in the token that it has saved for this site.
            autoComplete="new-password"
            placeholder={stored ? 'Unchanged' : 'Value'}
            value={value}
            onChange={({ target }) => edit(key, { value: target.value })}
          />
          <button
            type="button"
            className="button icon"
            aria-label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(secrets.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <div className="actions">
        <button type="button" className="button small" onClick={add}>
          <Plus /> Add a {noun}
        </button>
        {secrets.length > 0 && (
          <button type="button" className="button small" onClick={() => setShown(!shown)}>
            {shown ? <EyeOff /> : <Eye />} {shown ? 'Hide' : 'Show'} what I type
          </button>
        )}
        <Help id={id} error={error} hint="Values are secret: once saved, they are never shown again." />
      </div>
    </fieldset>
  )
}
