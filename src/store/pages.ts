import { only, type Sql } from '../db/db.ts'
import { homeOf, type Scope } from '../domain/access/scope.ts'
import { inScope, type ScopedTable } from './scope.ts'
import { Params } from './tables.ts'

/** Some rows of a table. A listing knows nothing of who asks: each function here that reads one adds the scope. */
export interface Listing {
  table: ScopedTable
  /** What `from` calls the table. */
  alias: string
  from: string
  columns: string
  /** Leaves out the other tenants of a scope that has them all, as a filter by name or key does. */
  homeOnly?: boolean
  /** Orders the rows by this text or number, which must never be null, from the lowest up. By default the newest is first. */
  sortKey?: { sql: string; type: 'string' | 'number' }
  /** It is told the scope only to choose the quicker way. */
  where(params: Params, scope: Scope): (string | false | null | undefined)[]
}

/** Where a row stands in a listing, which is what a cursor holds. */
export interface Place {
  id: string
  sortKey?: string | number
}

/** A stretch of a listing. In one with a `sortKey`, the newest stands for the first and the oldest for the last. */
export interface Slice {
  olderThan?: Place
  newerThan?: Place
  /** Whether those two places are themselves in the range. */
  inclusive?: boolean
  /** Which end of the range to take `limit` rows from. */
  end: 'newest' | 'oldest'
  limit: number
}

export function whereOf(
  scope: Scope,
  listing: Listing,
  params: Params,
  more: ReturnType<Listing['where']> = [],
): string {
  const covered = inScope(listing.homeOnly ? homeOf(scope) : scope, listing.table, params, listing.alias)
  const conditions = [covered, ...listing.where(params, scope), ...more]
  return conditions.filter(Boolean).join(' AND ') || 'true'
}

function selectSlice(scope: Scope, listing: Listing, slice: Slice, params: Params, extra?: string): string {
  const { from, columns } = listing
  const sortKey = listing.sortKey?.sql
  const keys = [...(sortKey ? [sortKey] : []), `${listing.alias}.id`]
  const [older, newer] = sortKey ? ['>', '<'] : ['<', '>']
  function beyond(place: Place | undefined, side?: string) {
    const values = place && [...(sortKey ? [place.sortKey] : []), place.id].map((value) => params.add(value))
    return values && `(${keys}) ${side}${slice.inclusive ? '=' : ''} (${values})`
  }
  const bounds = [extra, beyond(slice.olderThan, older), beyond(slice.newerThan, newer)]
  const direction = (slice.end === 'newest') === !sortKey ? 'DESC' : 'ASC'
  return `SELECT ${columns}${sortKey ? `, ${sortKey} AS "sortKey"` : ''} FROM ${from}
    WHERE ${whereOf(scope, listing, params, bounds)}
    ORDER BY ${keys.map((key) => `${key} ${direction}`)} LIMIT ${params.add(slice.limit)}`
}

/** Rows in order from the slice's end. */
export function readSlice<Row>(sql: Sql, scope: Scope, listing: Listing, slice: Slice): Promise<Row[]> {
  const params = new Params()
  return sql.query(selectSlice(scope, listing, slice, params), params.values)
}

/** The same slice for each of many parents, in one statement. */
export async function readSlices<Row>(
  sql: Sql,
  scope: Scope,
  listing: Listing,
  slice: Slice,
  belongsTo: (parent: string) => string,
  parents: readonly string[],
): Promise<Row[][]> {
  const params = new Params()
  const rows = await sql.query<Row & { nth: number }>(
    `SELECT page.*, parent.nth::int FROM unnest(${params.add(parents)}::text[]) WITH ORDINALITY parent(key, nth),
       LATERAL (${selectSlice(scope, listing, slice, params, belongsTo('parent.key'))}) page
     ORDER BY page.id ${slice.end === 'newest' ? 'DESC' : 'ASC'}`,
    params.values,
  )
  const slices = parents.map((): Row[] => [])
  for (const row of rows) slices[row.nth - 1]?.push(row)
  return slices
}

/** All the rows of a listing that is known to be short. */
export function readRows<Row>(sql: Sql, scope: Scope, listing: Listing, orderBy?: string): Promise<Row[]> {
  const params = new Params()
  const text = `SELECT ${listing.columns} FROM ${listing.from} WHERE ${whereOf(scope, listing, params)}`
  return sql.query(orderBy ? `${text} ORDER BY ${orderBy}` : text, params.values)
}

export async function countRows(sql: Sql, scope: Scope, listing: Listing): Promise<number> {
  const params = new Params()
  const text = `SELECT count(*)::int FROM ${listing.from} WHERE ${whereOf(scope, listing, params)}`
  return only(await sql.query<{ count: number }>(text, params.values)).count
}

/** The same count for each of many parents, in one statement. */
export async function countEach(
  sql: Sql,
  scope: Scope,
  listing: Listing,
  belongsTo: (parent: string) => string,
  parents: readonly string[],
): Promise<number[]> {
  const params = new Params()
  const rows = await sql.query<{ count: number }>(
    `SELECT (SELECT count(*)::int FROM ${listing.from} WHERE ${whereOf(scope, listing, params, [belongsTo('parent.key')])})
     FROM unnest(${params.add(parents)}::text[]) WITH ORDINALITY parent(key, nth) ORDER BY nth`,
    params.values,
  )
  return rows.map(({ count }) => count)
}
