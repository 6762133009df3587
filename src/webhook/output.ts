export const MAX_OUTPUT_BYTES = 16 * 1024

const MAX_DEPTH = 32
// Spares the common plain "OK" the cost of an exception.
const LOOKS_LIKE_JSON = /^\s*([[{"\d-]|true|false|null)/

const decoder = new TextDecoder()

/** The start of a reply as a value that PostgreSQL can store: parsed if it is whole JSON, else text; null if empty. */
export function toOutput(chunks: Buffer[], whole: boolean): unknown {
  if (chunks.length === 0) return null
  const bytes = Buffer.concat(chunks).subarray(0, MAX_OUTPUT_BYTES)
  // Streaming leaves out a character that was cut in two.
  const text = whole ? decoder.decode(bytes) : new TextDecoder().decode(bytes, { stream: true })
  if (!whole || !LOOKS_LIKE_JSON.test(text)) return storableText(text)
  try {
    return storable(JSON.parse(text), MAX_DEPTH)
  } catch {
    return storableText(text)
  }
}

function storable(value: unknown, depthLeft: number): unknown {
  if (typeof value === 'string') return storableText(value)
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError('Number too large')
  if (typeof value !== 'object' || value === null) return value
  if (depthLeft === 0) throw new RangeError('Nested too deeply')
  if (Array.isArray(value)) return value.map((item) => storable(item, depthLeft - 1))
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [storableText(key), storable(item, depthLeft - 1)]),
  )
}

function storableText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD')
}
