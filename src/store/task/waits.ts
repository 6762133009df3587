import type { Sql } from '../../db/db.ts'
import type { Wait } from '../../domain/alert/diagnosis.ts'

/** What these open fires or steps may be waiting for. */
export function findWaits(sql: Sql, ids: readonly string[]): Promise<(Wait & { id: string })[]> {
  return sql.query(
    `SELECT id, owed, (
       SELECT min(coalesce(refusals ->> lane, refusals ->> host)) FROM "Node" WHERE state IN ('READY', 'SENDING')) AS refusal
     FROM "Task" WHERE id = ANY($1)`,
    [ids],
  )
}
