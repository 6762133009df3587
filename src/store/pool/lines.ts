// The tasks that wait in line. No statement here takes longer for a longer line.
import type { Sql, Transaction } from '../../db/db.ts'
import type { Task } from '../../domain/model.ts'
import type { Wanted } from '../task/claims.ts'
import type { TaskRef } from '../task/work.ts'

const WAITING = `"Task" WHERE state = 'WAITING' AND line IS NOT NULL`

/** The first task of a line. */
export type Head = Pick<Task, 'tenantId'> & { line: string; dueAt: Date }

const headOf = (line: string) =>
  `LATERAL (SELECT line, "tenantId", "dueAt" FROM ${WAITING} AND line = ${line} ORDER BY "dueAt", id LIMIT 1) head`

/** Of every line, the oldest first. While firing is suspended there is none. */
export function findAllHeads(sql: Sql): Promise<Head[]> {
  return sql.query(
    `WITH RECURSIVE each(name) AS (
       SELECT min(line) FROM ${WAITING}
       UNION ALL
       SELECT (SELECT min(line) FROM ${WAITING} AND line > name) FROM each WHERE name IS NOT NULL)
     SELECT head.* FROM each, ${headOf('name')} WHERE NOT (SELECT suspended FROM "Cluster" WHERE id = 1) ORDER BY "dueAt"`,
  )
}

export async function findHeads(sql: Sql, lines: string[]): Promise<Head[]> {
  return lines.length === 0 ? [] : sql.query(`SELECT head.* FROM unnest($1::text[]) name, ${headOf('name')}`, [lines])
}

/** The first of the due tasks of each line, as many as it has room for. Lines take turns at the `limit`. */
export function findNextInLine(tx: Transaction, rooms: Map<string, number>, limit: number): Promise<TaskRef[]> {
  return tx.query(
    `SELECT id, "lineageId" FROM unnest($1::text[], $2::int[]) each(name, room), LATERAL (
       SELECT id, "lineageId", "dueAt", row_number() OVER (ORDER BY "dueAt", id) AS nth
       FROM ${WAITING} AND line = name AND "dueAt" <= $3 ORDER BY "dueAt", id LIMIT room) next
     ORDER BY nth, "dueAt" LIMIT $4`,
    [[...rooms.keys()], [...rooms.values()].map((room) => Math.min(room, limit)), tx.now, limit],
  )
}

/** The agent's offered tasks that are under the same limits as `like`, and have no place kept for them. */
export function findOffersLike(tx: Transaction, { agentId, kind }: Wanted, like: Task[], limit: number) {
  const offers = `SELECT id, "lineageId" FROM "Task"
    WHERE state = 'OFFERED' AND "agentId" = $1 AND lane = $2 AND ("placedUntil" > $3) IS NOT TRUE`
  return tx.query<TaskRef>(
    `${offers} AND line = ANY($4) UNION ALL ${offers} AND line IS NULL AND "tenantId" = ANY($5) LIMIT $6`,
    [
      agentId,
      kind,
      tx.now,
      like.map(({ line }) => line),
      like.map(({ line, tenantId }) => (line ? null : tenantId)),
      limit,
    ],
  )
}
