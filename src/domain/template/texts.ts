// The texts of a target, and the place that each one is.
import type { Field, Variable } from '../../spec/field.ts'
import { type Target, targetOutlines } from '../../spec/targets.ts'
import { givenType } from './media-type.ts'
import * as places from './places.ts'

export interface Text {
  text: string
  field: Field
  /** From the target down. */
  path: string[]
  /** Null where references are not filled in. */
  place: places.Place | null
  /** It is a string in a JSON value, so a lone reference can become a value of any type. */
  isInJson?: true
}

/** These decide how the rest is read, or which code runs. */
const DECISIVE = { header: /^content-type$/i, variable: /^(SHELL|PATH|HOME|ENV|BASH_ENV|LD_\w+)$/ }

const PLACES = { text: places.text, url: places.url, input: places.input }

function placeOf({ template }: Field, target: Target): places.Place | null {
  if (template !== 'body') return template ? PLACES[template] : null
  const given = 'headers' in target ? givenType(target.headers) : undefined
  return (parts) => places.body(given ?? places.impliedTypeOf(parts))(parts)
}

/** A copy of the target in which each text is what `replace` makes of it. */
export function mapTexts<T extends Target>(target: T, replace: (text: Text) => unknown): T {
  function mapJson(value: unknown, field: Field, path: string[]): unknown {
    if (typeof value === 'string') return replace({ text: value, field, path, place: places.text, isInJson: true })
    if (Array.isArray(value)) return value.map((item, index) => mapJson(item, field, [...path, String(index)]))
    if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value
    const entries = Object.entries(value).map(([key, item]) => [
      replace({ text: key, field, path, place: null }),
      mapJson(item, field, [...path, key]),
    ])
    return Object.fromEntries(entries)
  }

  function mapField(field: Field): unknown {
    const [value, path, { secret }] = [Reflect.get(target, field.name), [field.name], field]
    if (field.type === 'json') return mapJson(value, field, path)
    if (!secret)
      return typeof value === 'string' ? replace({ text: value, field, path, place: placeOf(field, target) }) : value
    return (value as Variable[]).map(({ name, value: text }, index) => {
      const place = DECISIVE[secret].test(name) ? null : secret === 'header' ? places.header : places.variable
      return { name, value: replace({ text, field, path: [...path, String(index), 'value'], place }) }
    })
  }

  const { fields } = targetOutlines[target.kind]
  return { ...target, ...Object.fromEntries(fields.map((field) => [field.name, mapField(field)])) }
}
