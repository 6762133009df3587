import SchemaBuilder from '@pothos/core'
import { Kind } from 'graphql'
import { z } from 'zod'
import { BadValue } from '../commands/inputs/hygiene.ts'
import type { GivenId } from '../domain/access/scope.ts'
import type { Context } from './context.ts'
import { jsonOfLiteral } from './numbers.ts'

export const builder = new SchemaBuilder<{
  Context: Context
  DefaultFieldNullability: false
  Scalars: {
    ID: { Input: GivenId; Output: string }
    DateTime: { Input: Date; Output: Date | number }
    Date: { Input: string; Output: string }
    JSON: { Input: unknown; Output: unknown }
  }
}>({ defaultFieldNullability: false })

const withOffset = z.iso.datetime({ offset: true })
const local = z.iso.datetime({ local: true })

function parseDateTime(value: unknown): Date | BadValue {
  const text = typeof value === 'string' ? value.trim().toUpperCase().replace(' ', 'T') : ''
  if (withOffset.safeParse(text).success) {
    const date = new Date(text)
    const year = date.getUTCFullYear()
    return year >= 1970 && year <= 9999 ? date : new BadValue('must be in the years 1970 to 9999')
  }
  if (local.safeParse(text).success) return new BadValue('has no time zone; end it with Z or an offset such as +02:00')
  return new BadValue('is not a valid date and time, such as 2030-01-31T09:00:00Z')
}

builder.scalarType('DateTime', {
  description: 'An instant, as RFC 3339 text with Z or an offset. Results are in UTC, to the millisecond.',
  serialize: (value) => new Date(value).toISOString(),
  parseValue: (value) => parseDateTime(value) as Date,
  parseLiteral: (node) => parseDateTime(node.kind === Kind.STRING && node.value) as Date,
})

builder.scalarType('JSON', {
  description: 'Any JSON value of up to 256 KiB, nested up to 32 levels deep. Its numbers keep their digits.',
  serialize: (value) => value,
  parseValue: (value) => value,
  parseLiteral: jsonOfLiteral,
})

builder.queryType({ description: 'Every field needs a bearer token.' })
builder.mutationType({ description: 'An expected refusal comes back in `userErrors`, and writes nothing.' })
builder.subscriptionType({
  description:
    'Events come from a stored feed, in one order, without gaps or repeats. To resume, pass the last `cursor` as `after`.',
})

/**
 * An enum whose values are their own names, each with its description. Given the domain's type as `Value`, it compiles
 * only if it describes exactly that type's values.
 */
export function enumOf<const Value extends string>(name: string, description: string, values: Record<Value, string>) {
  const entries = Object.entries<string>(values).map(([value, text]) => [
    value,
    { value, description: text || undefined },
  ])
  return builder.enumType(name, { description, values: Object.fromEntries(entries) as Record<Value, { value: Value }> })
}
