// What a field declares beside its type and resolver. guard.ts enforces its access, and limits/cost.ts adds up its cost.
import type { GraphQLField } from 'graphql'
import type { Audience } from '../domain/access/access.ts'

/** A field's arguments as sent, so not yet checked. A bad value is refused later, and its cost does not matter. */
export type SentArguments = Record<string, unknown>

export interface Cost {
  /** By default 100 for a query or mutation, which runs a statement of its own, and 1 for any other field. */
  cost?: number
  /** What the arguments add to the cost. */
  surcharge?: (args: SentArguments) => number
  /** How many items the arguments ask for. Each costs 1. A connection has this from its type. */
  size?: (args: SentArguments) => number
  /** How many items a list of objects is taken to have; `parentSize` is the `size` of the field above. Required there. */
  items?: number | 'parentSize'
}

export interface Access {
  /** Who may use this root field. What they then see is a matter of their scope. */
  access: Audience
  /** A field of `input` whose values the resolver checks, so that it can name all the bad ones and not just the first. */
  checksItself?: string
}

declare global {
  namespace PothosSchemaTypes {
    interface FieldOptions<Types, ParentShape, Type, Nullable, Args, ResolveShape, ResolveReturnShape> extends Cost {}
    interface QueryFieldOptions<Types, Type, Nullable, Args, ResolveReturnShape> extends Access {}
    interface MutationFieldOptions<Types, Type, Nullable, Args, ResolveReturnShape> extends Access {}
    interface SubscriptionFieldOptions<Types, Type, Nullable, Args, ResolveShape, ResolveReturnShape> extends Access {}
  }
}

export const optionsOf = ({ extensions }: Pick<GraphQLField<unknown, unknown>, 'extensions'>): Cost & Partial<Access> =>
  extensions.pothosOptions ?? {}

/** The `cost` of a field that counts or sums a whole table. */
export const WHOLE_TABLE = 2000

/** The `items` of a list that is usually short. */
export const FEW = 10

/** A `size` from a value as sent: from 0 to `most`, or `usual` if it is no number. */
export const clamped = (value: unknown, most: number, usual: number): number =>
  typeof value === 'number' && !Number.isNaN(value) ? Math.min(Math.max(value, 0), most) : usual

/** What lies at `path` in a value as sent, whatever its shape. */
export const sentAt = (value: unknown, ...path: string[]): unknown =>
  path.reduce((holder, key) => Reflect.get(Object(holder), key), value)
