// Each place that a value can land in, and how the value is written there so that it stays data.
import { stringifyJson } from '../../json.ts'
import { beginsLikeJson, FORM_TYPE, impliedType, isJson, JSON_TYPE } from './media-type.ts'
import { isReference, type Part, type Reference, TemplateError } from './syntax.ts'
import { isOwnValue } from './values.ts'

type Write = (value: unknown) => string

/** A reference, with the way to write its value. */
export type Slot = Reference & { write: Write }

/** Throws for a template in which some value could be more than data. */
export type Place = (parts: Part[]) => (string | Slot)[]

const asText: Write = (value) => (typeof value === 'string' ? value : value === null ? '' : stringifyJson(value))

const inString: Write = (value) => JSON.stringify(asText(value)).slice(1, -1)

const everywhere =
  (write: Write): Place =>
  (parts) =>
    parts.map((part) => (isReference(part) ? { ...part, write } : part))

/** Inside quotes a value is text, and outside them it is JSON of its own type. */
const jsonSlots: Place = (parts) => {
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

/**
 * A text that is itself JSON, as the field `payload` of a form often is, will be read twice. So its values are escaped
 * as JSON before they are written. `read` undoes the escapes of the text's own pieces.
 */
const maybeJson =
  (write: Write, read = (piece: string, _index: number) => piece): Place =>
  (parts) => {
    if (!parts.some(isReference)) return everywhere(write)(parts)
    const inner = parts.map((part, index) => (isReference(part) ? part : read(part, index)))
    const outline = outlineOf(inner)
    if (!beginsLikeJson(outline) || !isJson(outline)) return everywhere(write)(parts)
    return jsonSlots(inner).map((slot, index) =>
      typeof slot === 'string' ? String(parts[index]) : { ...slot, write: (value) => write(slot.write(value)) },
    )
  }

/** Cuts the text wherever `pattern` finds `separator`, and treats each stretch as a place of its own. */
const stretches =
  (separator: string, pattern: RegExp, placeOf: (index: number) => Place): Place =>
  (parts) => {
    const written: ReturnType<Place> = []
    let [stretch, index]: [Part[], number] = [[], 0]
    for (const part of parts) {
      const pieces: Part[] = isReference(part) ? [part] : part.split(pattern)
      stretch.push(...pieces.slice(0, 1))
      if (pieces.length === 1) continue
      // Those in between hold no reference.
      written.push(...placeOf(index)(stretch), pieces.with(0, '').with(-1, '').join(separator))
      stretch = pieces.slice(-1)
      index += pieces.length - 1
    }
    return [...written, ...placeOf(index)(stretch)]
  }

export const text = maybeJson(asText)

const field = maybeJson(
  (value) => encodeURIComponent(asText(value)),
  (piece, index) =>
    (index === 0 ? piece.slice(piece.indexOf('=') + 1) : piece)
      .replaceAll('+', ' ')
      .replace(/%[0-7][\da-f]/gi, decodeURIComponent),
)

const form = stretches('&', /&/, () => field)

const inXml: Write = (value) => asText(value).replace(/[<>&"'\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`)

/** No escape counts inside CDATA, so a value steps out of it. */
const inCdata: Write = (value) => `]]>${inXml(value)}<![CDATA[`

const xml: Place = (parts) => {
  let isInCdata = false
  return parts.map((part) => {
    if (isReference(part)) return { ...part, write: isInCdata ? inCdata : inXml }
    for (const [token] of part.matchAll(/<!\[CDATA\[|\]\]>/g)) isInCdata = token !== ']]>'
    return part
  })
}

export const header = maybeJson((value) => {
  if (/^[\t\x20-\x7e]*$/.test(asText(value))) return asText(value)
  throw new TemplateError('is not printable ASCII, as a header must be')
})

const inPath: Write = (value) => {
  // No escape keeps these from naming another resource.
  if (/^\.{0,2}$/.test(asText(value)))
    throw new TemplateError("is empty or only dots, which would change the URL's path")
  return encodeURIComponent(asText(value))
}

function requireFixedOrigin(parts: Part[]): void {
  let before = ''
  for (const part of parts) {
    if (isReference(part) && !/^https?:\/\/[^/\\?#]+[/?]/i.test(before)) {
      throw new TemplateError('may have references only in its path and query, so that no value can change its origin')
    }
    if (isReference(part) && /%\w?$/.test(before)) throw new TemplateError('has a reference inside a percent escape')
    before += isReference(part) ? 'x' : part
  }
}

export const url: Place = (parts) => {
  requireFixedOrigin(parts)
  const index = parts.findIndex((part) => !isReference(part) && /[?#]/.test(part))
  if (index < 0) return everywhere(inPath)(parts)
  const [, pathEnd = '', queryStart = ''] = /^(.*?[?#])(.*)$/s.exec(String(parts[index])) ?? []
  return [...everywhere(inPath)(parts.slice(0, index)), pathEnd, ...form([queryStart, ...parts.slice(index + 1)])]
}

function isJsonOrLines(parts: Part[]): boolean {
  const outline = outlineOf(parts)
  return isJson(outline) || outline.trim().split(/\n\s*/).every(isJson)
}

const UNESCAPED_QUOTE = /"(?<=(?<!\\)(?:\\\\)*")/
const quoted = maybeJson(inString, (piece) => JSON.parse(`"${piece}"`))
const unquoted = everywhere((value) => stringifyJson(value))

const json: Place = (parts) => {
  if (parts.some(isReference) && !isJsonOrLines(parts))
    throw new TemplateError('is not valid JSON around its references')
  return stretches('"', UNESCAPED_QUOTE, (index) => (index % 2 === 1 ? quoted : unquoted))(parts)
}

const unknownFormat: Place = (parts) => {
  if (parts.filter(isReference).every(isOwnValue)) return text(parts)
  throw new TemplateError(
    'has a Content-Type for which values cannot be escaped. JSON, forms, XML and text/plain take any reference, and others only ids, dates and times',
  )
}

/** What begins like JSON is held to be that, so that a slip in it is refused, and not sent with its values unescaped. */
export function impliedTypeOf(parts: Part[]): string {
  const outline = outlineOf(parts)
  return beginsLikeJson(outline) ? JSON_TYPE : impliedType(outline)
}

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

export const variable = maybeJson((value) => {
  if (Buffer.byteLength(asText(value)) <= MAX_VARIABLE_BYTES) return asText(value)
  throw new TemplateError(
    `is larger than the ${MAX_VARIABLE_BYTES / 1024} KiB that a variable can hold; pass it in stdin`,
  )
})
