import { stringifyJson } from '../../json.ts'
import type { Target } from '../../spec/targets.ts'
import { skipped } from '../fire/results.ts'
import type { Result } from '../model.ts'
import { flawInJson } from '../storable.ts'
import { givenType } from './media-type.ts'
import { impliedTypeOf, type Slot } from './places.ts'
import { parseTemplate, type Reference, TemplateError } from './syntax.ts'
import { mapTexts } from './texts.ts'

/** In characters, of all the values in one target. Twice what an output can be. */
export const MAX_FILLED_LENGTH = 512 * 1024

/** The target to deliver, or else the result with which its work ends. */
export type Filled<T> = { target: T; unfilled?: undefined } | { target?: undefined; unfilled: Result }

/** A body keeps the type by which its values were escaped, whatever it looks like with them. */
function withType<T extends Target>(target: T): T {
  if (target.kind !== 'WEBHOOK' || !target.body || givenType(target.headers) !== undefined) return target
  const type = { name: 'content-type', value: impliedTypeOf(parseTemplate(target.body)) }
  return { ...target, headers: [...target.headers, type] }
}

/** Fills in a target that `checkTemplates` has passed. It is one pass, so no value is read as a template. */
export function fillTemplates<T extends Target>(template: T, lookUp: (reference: Reference) => unknown): Filled<T> {
  let room = MAX_FILLED_LENGTH

  function fill(slot: Slot, isWhole: boolean): unknown {
    try {
      const value = lookUp(slot)
      if (value === undefined) throw new TemplateError('has no value')
      const written = isWhole ? stringifyJson(value) : slot.write(value)
      room -= written.length
      if (room < 0) throw new TemplateError(`brings the values to more than ${MAX_FILLED_LENGTH / 1024} KiB`)
      return isWhole ? value : written
    } catch (error) {
      throw error instanceof TemplateError ? new TemplateError(`{{ ${slot.text} }} ${error.message}`) : error
    }
  }

  try {
    const target = mapTexts(withType(template), ({ text, place, isInJson }) => {
      if (!place || !text.includes('{{')) return text
      const parts = place(parseTemplate(text))
      const isWhole = isInJson === true && parts.length === 1
      const filled = parts.map((part) => (typeof part === 'string' ? part : fill(part, isWhole)))
      return isWhole ? filled[0] : filled.join('')
    })
    const flaw = flawInJson(target, 0)
    if (flaw) throw new TemplateError(`with its values, the target ${flaw}`)
    return { target }
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error
    return { unfilled: { ...skipped('INVALID_INPUT', error.message), unfilled: true } }
  }
}
