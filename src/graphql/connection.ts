import type { ArgBuilder, ObjectRef } from '@pothos/core'
import { type IdType, typeOfId } from '../domain/ids.ts'
import { refuse } from '../domain/refusal.ts'
import { builder } from './builder.ts'
import type { Context } from './context.ts'
import { apiError } from './errors.ts'
import { clamped, type SentArguments, WHOLE_TABLE } from './field-options.ts'
import type { Listing, Place, Slice } from './finder.ts'

const DEFAULT_PAGE_SIZE = 50
const MAX_PAGE_SIZE = 100

type Types = typeof builder.$inferSchemaTypes

interface PageArgs {
  first?: number | null
  after?: string | null
  last?: number | null
  before?: string | null
}

export interface Page<Row> {
  rows: Row[]
  hasNext(): boolean | Promise<boolean>
  hasPrevious(): boolean | Promise<boolean>
  count?(): Promise<number>
}

export const pageArgs = (arg: ArgBuilder<Types>) => ({
  first: arg.int({
    description: `Takes this many from the newest end: ${DEFAULT_PAGE_SIZE} by default, ${MAX_PAGE_SIZE} at most.`,
  }),
  after: arg.string({ description: 'Only what is older than this cursor.' }),
  last: arg.int({ description: 'Takes this many from the oldest end, in place of `first`.' }),
  before: arg.string({ description: 'Only what is newer than this cursor.' }),
})

const pageSize = ({ first, last }: SentArguments) => clamped(first ?? last, MAX_PAGE_SIZE, DEFAULT_PAGE_SIZE)

/** Of the listing that a cursor is for. */
type SortKeyType = 'string' | 'number' | 'undefined'

const cursorOf = ({ id, sortKey }: Place) =>
  Buffer.from(sortKey === undefined ? id : `${id} ${typeof sortKey} ${sortKey}`).toString('base64url')

function placeOf(cursor: string | null | undefined, type: IdType, keyType: SortKeyType, field: string) {
  if (cursor == null) return undefined
  const text = Buffer.from(cursor, 'base64url').toString()
  const [, id = '', given = 'undefined', key] = /^(\w+)(?: (string|number) ([^\0]*))?$/.exec(text) ?? []
  const sortKey = given === 'number' ? Number(key) : key
  if (typeOfId(id) !== type || Number.isNaN(sortKey))
    throw apiError('BAD_CURSOR', `${field} is not a cursor of a ${type} connection.`, [field])
  if (given !== keyType) throw apiError('BAD_CURSOR', `${field} is a cursor of another order.`, [field])
  return { id, sortKey }
}

function sliceOf(args: PageArgs, type: IdType, keyType: SortKeyType): Slice {
  const { first, last, after, before } = args
  if (first != null && last != null) refuse('INVALID_INPUT', 'Give first or last, not both.', ['last'])
  const [field, limit] = last == null ? ['first', first ?? DEFAULT_PAGE_SIZE] : ['last', last]
  if (limit < 0 || limit > MAX_PAGE_SIZE)
    refuse('INVALID_INPUT', `${field} must be from 0 to ${MAX_PAGE_SIZE}.`, [field])
  const isBackwards = last != null || (first == null && before != null && after == null)
  const [olderThan, newerThan] = [placeOf(after, type, keyType, 'after'), placeOf(before, type, keyType, 'before')]
  return { olderThan, newerThan, end: isBackwards ? 'oldest' : 'newest', limit }
}

/** One page, newest first. `read` gives a slice of the listing. */
export async function readPage<Row>(
  type: IdType,
  args: PageArgs,
  read: (slice: Slice) => Promise<Row[]>,
  keyType: SortKeyType = 'undefined',
): Promise<Page<Row>> {
  const slice = sliceOf(args, type, keyType)
  const { olderThan, newerThan, end, limit } = slice
  const found = await read({ ...slice, limit: limit + 1 })
  const rows = found.slice(0, limit)
  const isCut = found.length > limit
  const exists = async (beyond: Omit<Slice, 'limit'>) => (await read({ ...beyond, limit: 1 })).length > 0
  return {
    rows: end === 'newest' ? rows : rows.reverse(),
    hasNext: () =>
      (end === 'newest' && isCut) || (!!newerThan && exists({ olderThan: newerThan, end: 'newest', inclusive: true })),
    hasPrevious: () =>
      (end === 'oldest' && isCut) || (!!olderThan && exists({ newerThan: olderThan, end: 'oldest', inclusive: true })),
  }
}

export async function listPage<Row>(
  { find }: Context,
  type: IdType,
  args: PageArgs,
  listing: Listing,
): Promise<Page<Row>> {
  const page = await readPage(type, args, (slice) => find.slice<Row>(listing, slice), listing.sortKey?.type)
  return { ...page, count: () => find.count(listing) }
}

const PageInfo = builder.objectRef<Page<{ id: string }>>('PageInfo').implement({
  description: 'Unless `orderBy` says otherwise, pages run from newest to oldest, so the next page is older.',
  fields: (t) => ({
    hasNextPage: t.boolean({ resolve: (page) => page.hasNext() }),
    hasPreviousPage: t.boolean({ resolve: (page) => page.hasPrevious() }),
    startCursor: t.string({ nullable: true, resolve: ({ rows }) => rows.slice(0, 1).map(cursorOf)[0] }),
    endCursor: t.string({ nullable: true, resolve: ({ rows }) => rows.slice(-1).map(cursorOf)[0] }),
  }),
})

export function connectionOf<Row extends { id: string }>(ref: ObjectRef<Types, Row>, { counted = false } = {}) {
  const node = ref as unknown as ObjectRef<Types, { id: string }>
  const Edge = builder.objectRef<{ id: string }>(`${ref.name}Edge`).implement({
    description: `One ${ref.name} with its cursor.`,
    fields: (t) => ({
      cursor: t.string({ resolve: cursorOf }),
      node: t.field({ type: node, resolve: (row) => row }),
    }),
  })
  return builder.objectRef<Page<{ id: string }>>(`${ref.name}Connection`).implement({
    description: `A page of ${ref.name} items, by default newest first.`,
    extensions: { size: pageSize },
    fields: (t) => ({
      edges: t.field({ type: [Edge], items: 'parentSize', resolve: ({ rows }) => rows }),
      nodes: t.field({ type: [node], items: 'parentSize', resolve: ({ rows }) => rows }),
      pageInfo: t.field({ type: PageInfo, resolve: (page) => page }),
      ...(counted && {
        totalCount: t.int({
          description: 'How many match the filter, on all pages.',
          cost: WHOLE_TABLE,
          resolve: (page) => page.count?.() ?? 0,
        }),
      }),
    }),
  })
}
