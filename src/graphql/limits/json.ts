import { count, type Limits, pastLimit, size } from './limits.ts'

/** `[{},{},…]` takes twenty times its text once parsed, so values count as well as characters. */
const HEAP_BYTES_PER_VALUE = 64

const codeOf = (character: string) => character.charCodeAt(0)
const [QUOTE, BACKSLASH, COMMA] = ['"', '\\', ','].map(codeOf)
const [OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = ['[', '{', ']', '}'].map(codeOf)

/** Sizes up JSON text without parsing it. `weight` is about the heap that parsing it would take. */
export function scanJson(text: string): { values: number; nesting: number; weight: number } {
  let [values, depth, nesting] = [0, 0, 0]
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      while (++at < text.length && text.charCodeAt(at) !== QUOTE) if (text.charCodeAt(at) === BACKSLASH) at++
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      values++
      nesting = Math.max(nesting, ++depth)
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--
    else if (code === COMMA) values++
  }
  return { values, nesting, weight: text.length + values * HEAP_BYTES_PER_VALUE }
}

export const tooManyBytes = (limits: Limits) =>
  pastLimit(limits, 'REQUEST_TOO_LARGE', `The request is larger than ${size(limits.bytes)}.`)

/** Checks a body or message before it is parsed, and returns the heap that it will take. */
export function weighRequest(text: string, limits: Limits): number {
  const { values, nesting, weight } = scanJson(text)
  const refusal = (flaw: string) => pastLimit(limits, 'REQUEST_TOO_LARGE', `The request ${flaw}.`)
  if (values > limits.jsonValues) throw refusal(`has more than ${count(limits.jsonValues)} JSON values`)
  if (nesting > limits.nesting) throw refusal(`is nested more than ${limits.nesting} levels deep`)
  return text.length + weight
}

const SHORT_TEXT = 64

/** About the length of `value` as JSON, without making that text. Gives up counting once past `enough`. */
export function jsonLength(value: unknown, enough: number): number {
  if (typeof value === 'string') return value.length < SHORT_TEXT ? value.length + 3 : JSON.stringify(value).length
  if (typeof value !== 'object' || value === null) return 6
  let length = 2
  if (Array.isArray(value)) {
    for (const item of value) if (length <= enough) length += jsonLength(item, enough - length)
  } else {
    for (const key in value) {
      if (length <= enough) length += key.length + 3 + jsonLength(Reflect.get(value, key), enough - length)
    }
  }
  return length
}
