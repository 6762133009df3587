// The text of a template: literal pieces, and {{ references }} between them.

/** A fault in a template, or in a value for it. The message never holds a value. */
export class TemplateError extends Error {}

export interface Reference {
  /** As it was written, without the braces. */
  text: string
  path: string[]
}

export type Part = string | Reference

const NAME = String.raw`[\p{L}\p{M}\p{N}_$@-]+`
const KEY = new RegExp(String.raw`\.(${NAME})|\[(\d+)\]|\['([^']*)'\]|\["([^"]*)"\]`, 'guy')
/** Where a text is cut. The length is bounded so that a text full of braces is still read in one pass. */
const TAG = /(\{\{ *'\{\{' *\}\}|\{\{[^{}]{0,500}\}\})/
const LITERAL_BRACES = /^\{\{ *'\{\{' *\}\}$/

export const isReference = (part: Part): part is Reference => typeof part !== 'string'

function referenceIn(tag: string): Reference | undefined {
  const text = tag.slice(2, -2).trim()
  const keys = [...`.${text}`.matchAll(KEY)]
  if (keys.map(([written]) => written).join('') !== `.${text}`) return undefined
  return { text, path: keys.map((key) => key.slice(1).join('')) }
}

const BRACES_ADVICE = "For two plain braces, write {{ '{{' }}"

export function parseTemplate(text: string): Part[] {
  if (!text.includes('{{')) return [text]
  const pieces = text.split(TAG)
  const parts = pieces.map((piece, index): Part => {
    if (index % 2 === 0) {
      const runsIntoTag = index < pieces.length - 1 && piece.endsWith('{')
      if (!piece.includes('{{') && !runsIntoTag) return piece
      throw new TemplateError(`has a {{ that begins no reference. ${BRACES_ADVICE}`)
    }
    if (LITERAL_BRACES.test(piece)) return '{{'
    const reference = referenceIn(piece)
    if (reference) return reference
    throw new TemplateError(`has braces around something that is no path, such as fire.date. ${BRACES_ADVICE}`)
  })
  return parts.filter((part) => part !== '')
}

/** What looks like a reference in text that is no template, and may use braces for its own ends. */
export const referencesIn = (text: string): Reference[] =>
  text.split(TAG).flatMap((piece, index) => (index % 2 === 1 && referenceIn(piece)) || [])

/** The text as it might be with values: a digit fits both inside and outside of JSON's quotes. */
export const withStandIns = (text: string): string => text.replace(new RegExp(TAG, 'g'), '1')
