import { ExactNumber, stringifyJson } from '../json.ts'

export const MAX_JSON_DEPTH = 32
export const MAX_JSON_BYTES = 256 * 1024

/** Why PostgreSQL could not store this text, if it could not. */
export function flawInText(text: string): string | null {
  if (text.includes('\0')) return 'contains a NUL byte, which cannot be stored'
  return text.isWellFormed() ? null : 'contains half of a Unicode surrogate pair, which cannot be stored'
}

/** Makes text that we did not ask for, such as an error's message, fit to store. */
export const storableText = (text: string, maxLength: number): string =>
  text.slice(0, maxLength).replaceAll('\0', '\uFFFD').toWellFormed()

/** Why this JSON value cannot be stored, if it cannot. Its size aside. */
export function flawInJson(value: unknown, depth = 1): string | null {
  if (typeof value === 'string') return flawInText(value)
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return null
  if (depth > MAX_JSON_DEPTH) return `is nested more than ${MAX_JSON_DEPTH} levels deep`
  for (const [key, item] of Object.entries(value)) {
    const flaw = flawInText(key) ?? flawInJson(item, depth + 1)
    if (flaw) return flaw
  }
  return null
}

export const isTooLarge = (value: unknown): boolean => Buffer.byteLength(stringifyJson(value ?? null)) > MAX_JSON_BYTES
