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
  /** It is told the scope only to choose the quicker way. */
  where(params: Params, scope: Scope): (string | false | null | undefined)[]
}

/** A stretch of a listing, in the order of ids, which are also the cursors. */
export interface Slice {
  /** Only rows with a lower id, that is, older ones. */
  olderThan?: string | null
  newerThan?: string | null
  /** Whether those two ids are themselves in the range. */
  inclusive?: boolean
  /** Which end of the range to take `limit` rows from. */
  end: 'newest' | 'oldest'
  limit: number
}

function whereOf(scope: Scope, listing: Listing, params: Params, more: ReturnType<Listing['where']> = []): string {
  const covered = inScope(listing.homeOnly ? homeOf(scope) : scope, listing.table, params, listing.alias)
  const conditions = [covered, ...listing.where(params, scope), ...more]
  return conditions.filter(Boolean).join(' AND ') || 'true'
}

function selectSlice(scope: Scope, listing: Listing, slice: Slice, params: Params, extra?: string): string {
  const { from, columns } = listing
  const id = `${listing.alias}.id`
  const orEqual = slice.inclusive ? '=' : ''
  const bounds = [
    extra,
    slice.olderThan && `${id} <${orEqual} ${params.add(slice.olderThan)}`,
    slice.newerThan && `${id} >${orEqual} ${params.add(slice.newerThan)}`,
  ]
  return `SELECT ${columns} FROM ${from} WHERE ${whereOf(scope, listing, params, bounds)}
    ORDER BY ${id} ${slice.end === 'newest' ? 'DESC' : 'ASC'} LIMIT ${params.add(slice.limit)}`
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
