import { only, type Sql } from '../db/db.ts'
import { Params } from './tables.ts'

/** The rows that a connection lists. They are ordered by id, which is also the cursor. */
export interface Listing {
  from: string
  columns: string
  /** The id column. */
  id: string
  where(params: Params): (string | false | null | undefined)[]
}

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

const allOf = (conditions: ReturnType<Listing['where']>) => conditions.filter(Boolean).join(' AND ') || 'true'

function selectSlice(listing: Listing, slice: Slice, params: Params, extra?: string): string {
  const { from, columns, id } = listing
  const orEqual = slice.inclusive ? '=' : ''
  const conditions = [
    ...listing.where(params),
    extra,
    slice.olderThan && `${id} <${orEqual} ${params.add(slice.olderThan)}`,
    slice.newerThan && `${id} >${orEqual} ${params.add(slice.newerThan)}`,
  ]
  return `SELECT ${columns} FROM ${from} WHERE ${allOf(conditions)}
    ORDER BY ${id} ${slice.end === 'newest' ? 'DESC' : 'ASC'} LIMIT ${params.add(slice.limit)}`
}

/** Rows in order from the slice's end. */
export function readSlice<Row>(sql: Sql, listing: Listing, slice: Slice): Promise<Row[]> {
  const params = new Params()
  return sql.query(selectSlice(listing, slice, params), params.values)
}

/** The same slice for each of many parents, in one statement. */
export async function readSlices<Row>(
  sql: Sql,
  listing: Listing,
  slice: Slice,
  belongsTo: (parent: string) => string,
  parents: readonly string[],
): Promise<Row[][]> {
  const params = new Params()
  const rows = await sql.query<Row & { nth: number }>(
    `SELECT page.*, parent.nth::int FROM unnest(${params.add(parents)}::text[]) WITH ORDINALITY parent(key, nth),
       LATERAL (${selectSlice(listing, slice, params, belongsTo('parent.key'))}) page
     ORDER BY page.id ${slice.end === 'newest' ? 'DESC' : 'ASC'}`,
    params.values,
  )
  const slices = parents.map((): Row[] => [])
  for (const row of rows) slices[row.nth - 1]?.push(row)
  return slices
}

export async function countRows(sql: Sql, listing: Listing): Promise<number> {
  const params = new Params()
  const text = `SELECT count(*)::int FROM ${listing.from} WHERE ${allOf(listing.where(params))}`
  return only(await sql.query<{ count: number }>(text, params.values)).count
}
