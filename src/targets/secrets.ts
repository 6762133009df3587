import { refuse } from '../domain/refusal.ts'
import type { GivenSecrets, Variable } from '../spec/field.ts'

/** Values that cannot be read back need not be given again: a list or a value left out keeps what is stored. */
export function resolveSecrets(
  field: string,
  given: GivenSecrets,
  stored: Variable[],
  keyOf = (name: string) => name,
): Variable[] {
  if (given === undefined) return stored
  const seen = new Set<string>()
  return (given ?? []).map(({ name, value }, index) => {
    const key = keyOf(name)
    if (seen.has(key)) refuse('INVALID_INPUT', `${field} has ${name} twice.`, [field, String(index), 'name'])
    seen.add(key)
    const kept = value ?? stored.find((variable) => keyOf(variable.name) === key)?.value
    if (kept === undefined) {
      refuse('INVALID_INPUT', `${name} needs a value, as there is no stored one to keep.`, [
        field,
        String(index),
        'value',
      ])
    }
    return { name, value: kept }
  })
}
