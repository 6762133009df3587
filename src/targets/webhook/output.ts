import { flawInJson, MAX_JSON_BYTES, MAX_JSON_DEPTH, storableText } from '../../domain/storable.ts'
import { ExactNumber, parseJson } from '../../json.ts'

const MAX_OUTPUT_BYTES = 16 * 1024

// Spares the common plain "OK" the cost of an exception.
const LOOKS_LIKE_JSON = /^\s*([[{"\d-]|true|false|null)/

/** `note` says how the value differs from the reply, if it does. */
export type Output = { value: unknown; note?: string }

/** Later steps work with a step's reply, so it may be as large as any other step's output. */
export const maxOutputBytes = (isStep: boolean): number => (isStep ? MAX_JSON_BYTES : MAX_OUTPUT_BYTES)

/** The start of a text, as a value that PostgreSQL can store. */
export const textOutput = (text: string): Output => ({ value: text === '' ? null : storable(text) })

/** A whole reply as a value that PostgreSQL can store: parsed if it is JSON, else text; null if empty. */
export function wholeOutput(text: string): Output {
  if (!LOOKS_LIKE_JSON.test(text)) return textOutput(text)
  try {
    const value = parseJson(text)
    if (!flawInJson(value)) return { value }
    return { value: storable(value), note: 'characters that cannot be stored became U+FFFD' }
  } catch (error) {
    return { ...textOutput(text), ...(error instanceof RangeError && { note: 'its deep JSON is kept as text' }) }
  }
}

function storable(value: unknown, depthLeft = MAX_JSON_DEPTH): unknown {
  if (typeof value === 'string') return storableText(value, value.length)
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return value
  if (depthLeft === 0) throw new RangeError('Nested too deeply')
  if (Array.isArray(value)) return value.map((item) => storable(item, depthLeft - 1))
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [storable(key), storable(item, depthLeft - 1)]))
}
