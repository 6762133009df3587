import { namesItsZone } from '../../client/definition.ts'
import { TextField } from '../ui/fields.tsx'
import type { Binding } from '../ui/form.ts'

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]

/** `text` is the expression or the rule. */
export function ZoneField({ text, ...zone }: Binding<string> & { text: string }) {
  return (
    <>
      <TextField label="Time zone" list="zones" placeholder={namesItsZone(text) ? 'Its own' : 'UTC'} {...zone} />
      <datalist id="zones">
        {ZONES.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  )
}

/** An expression or a rule that is pasted with a zone of its own takes the place of the one in the field. */
export const clearingZone = (text: Binding<string>, zone: Binding<string>): Binding<string> => ({
  ...text,
  onChange(value) {
    text.onChange(value)
    if (namesItsZone(value) && !namesItsZone(text.value)) zone.onChange('')
  },
})
