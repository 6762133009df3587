import { nameOf } from '../../domain/invalid-input.ts'
import { refuse } from '../../domain/refusal.ts'
import { flawInText, MAX_JSON_DEPTH } from '../../domain/storable.ts'

/** Stands in for a bad scalar until `checkValue`, which knows its path, refuses it. */
export class BadValue {
  constructor(readonly flaw: string) {}
}

/** How deep in the arguments a JSON value can begin. */
const MAX_INPUT_DEPTH = 8

/** Refuses, by its path, any part of an input that is no valid date or that could not be stored. */
export function checkValue(value: unknown, path: string[] = []): void {
  const flaw = value instanceof BadValue ? value.flaw : typeof value === 'string' && flawInText(value)
  if (flaw) refuse('INVALID_INPUT', `${nameOf(path)} ${flaw}.`, [...path])
  if (typeof value !== 'object' || value === null || path.length >= MAX_INPUT_DEPTH + MAX_JSON_DEPTH) return
  for (const key in value) {
    path.push(key)
    checkValue(Reflect.get(value, key), path)
    path.pop()
  }
}
