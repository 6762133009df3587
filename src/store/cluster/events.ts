import { only, type Sql } from '../../db/db.ts'
import type { StoredEvent } from '../../domain/events.ts'

export interface StoredPage {
  position: number
  at: Date
  /** Null stands where an erased tenant's event was. */
  events: (StoredEvent | null)[]
}

export interface FeedBounds {
  /** Pages up to here are gone. */
  floor: number
  head: number
}

export async function readFeedBounds(sql: Sql): Promise<FeedBounds> {
  return only(
    await sql.query<FeedBounds>('SELECT "feedFloor"::float8 AS floor, "feedHead"::float8 AS head FROM "Cluster"'),
  )
}

export function readPages(sql: Sql, after: number, limit: number): Promise<StoredPage[]> {
  return sql.query(
    `SELECT e.position::float8, at, events::json FROM "Event" e WHERE e.position > $1 ORDER BY e.position LIMIT $2`,
    [after, limit],
  )
}
