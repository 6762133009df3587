import type { Sql } from '../../db/db.ts'
import type { Try } from '../../domain/model.ts'
import { fireIdOfTask, stepId } from '../../domain/task/task.ts'

/** The stored tries of each of these fires or steps, oldest first. */
export async function findTries(sql: Sql, ids: readonly string[]): Promise<Try[][]> {
  const byWork = new Map(ids.map((id): [string, Try[]] => [id, []]))
  const text = 'SELECT * FROM "Try" WHERE "fireId" = ANY($1) ORDER BY number'
  for (const row of await sql.query<Try>(text, [ids.map(fireIdOfTask)])) {
    byWork.get(row.step ? stepId(row.fireId, row.step) : row.fireId)?.push(row)
  }
  return ids.map((id) => byWork.get(id) ?? [])
}

export async function isClaimOfTry(sql: Sql, fireId: string, claimHash: string): Promise<boolean> {
  return (await sql.query('SELECT FROM "Try" WHERE "fireId" = $1 AND "claimHash" = $2', [fireId, claimHash])).length > 0
}
