// Each place that a value can land in, and how the value is written there so that it stays data.
import { stringifyJson } from '../../json.ts'
import { FORM_TYPE, impliedType, isJson } from './media-type.ts'
import { isReference, type Part, type Reference, TemplateError } from './syntax.ts'
import { isOwnValue } from './values.ts'

type Write = (value: unknown) => string

/** A reference, with the way to write its value. */
export type Slot = Reference & { write: Write }

/** Throws for a template in which some value could be more than data. */
export type Place = (parts: Part[]) => (string | Slot)[]

const asText: Write = (value) => (typeof value === 'string' ? value : value === null ? '' : stringifyJson(value))

const everywhere =
  (write: Write): Place =>
  (parts) =>
    parts.map((part) => (isReference(part) ? { ...part, write } : part))

export const text = everywhere(asText)

const form = everywhere((value) => encodeURIComponent(asText(value)))

const xml = everywhere((value) => asText(value).replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`))

export const header = everywhere((value) => {
  if (/^[\t\x20-\x7e]*$/.test(asText(value))) return asText(value)
  throw new TemplateError('is not printable ASCII, as a header must be')
})

const inPath: Write = (value) => {
  // No escape keeps these from naming another resource.
  if (/^\.{0,2}$/.test(asText(value)))
    throw new TemplateError("is empty or only dots, which would change the URL's path")
  return encodeURIComponent(asText(value))
}

export const url: Place = (parts) => {
  let before = ''
  return parts.map((part) => {
    if (!isReference(part)) {
      before += part
      return part
    }
    if (!/^https?:\/\/[^/\\?#]+[/?]/i.test(before)) {
      throw new TemplateError('may have references only in its path and query, so that no value can change its origin')
    }
    if (/%\w?$/.test(before)) throw new TemplateError('has a reference inside a percent escape')
    before += 'x'
    return { ...part, write: /[?#]/.test(before) ? (value) => encodeURIComponent(asText(value)) : inPath }
  })
}

const inString: Write = (value) => JSON.stringify(asText(value)).slice(1, -1)

/** Inside quotes a value is text, and outside them it is JSON of its own type. */
function jsonSlots(parts: Part[]): (string | Slot)[] {
  let isQuoted = false
  return parts.map((part) => {
    if (isReference(part)) return { ...part, write: isQuoted ? inString : (value) => stringifyJson(value) }
    for (const [token] of part.matchAll(/\\.|"/gs)) if (token === '"') isQuoted = !isQuoted
    return part
  })
}

/** The text with a stand-in for each value. Neither stand-in can complete an escape. */
const outlineOf = (parts: Part[]): string =>
  jsonSlots(parts)
    .map((part) => (typeof part === 'string' ? part : part.write === inString ? 'x' : 'null'))
    .join('')

function isJsonOrLines(parts: Part[]): boolean {
  const outline = outlineOf(parts)
  return isJson(outline) || outline.trim().split(/\n\s*/).every(isJson)
}

const json: Place = (parts) => {
  if (parts.some(isReference) && !isJsonOrLines(parts))
    throw new TemplateError('is not valid JSON around its references')
  return jsonSlots(parts)
}

const unknownFormat: Place = (parts) => {
  if (parts.filter(isReference).every(isOwnValue)) return text(parts)
  throw new TemplateError(
    'has a Content-Type for which values cannot be escaped. JSON, forms, XML and text/plain take any reference, and others only ids, dates and times',
  )
}

export const impliedTypeOf = (parts: Part[]): string => impliedType(outlineOf(parts))

export function body(contentType: string): Place {
  const type = contentType.replace(/;.*/s, '').trim().toLowerCase()
  if (type.includes('json')) return json
  if (type === FORM_TYPE) return form
  if (/[/+]xml$|\/html$/.test(type)) return xml
  return type === 'text/plain' ? text : unknownFormat
}

/** A command's input has no type, so it is JSON if it is written as an object or a list. */
export const input: Place = (parts) => (/^\s*[[{]/.test(outlineOf(parts)) && isJsonOrLines(parts) ? json : text)(parts)

/** Linux starts no program that has a variable of 128 KiB. */
const MAX_VARIABLE_BYTES = 96 * 1024

export const variable = everywhere((value) => {
  if (Buffer.byteLength(asText(value)) <= MAX_VARIABLE_BYTES) return asText(value)
  throw new TemplateError(
    `is larger than the ${MAX_VARIABLE_BYTES / 1024} KiB that a variable can hold; pass it in stdin`,
  )
})
