import type { Sql } from '../../db/db.ts'
import type { RunStep } from '../../domain/model.ts'

/** The steps of each run, in their order. */
export async function findSteps(sql: Sql, runIds: readonly string[]): Promise<RunStep[][]> {
  if (runIds.length === 0) return []
  const byRun = new Map(runIds.map((id): [string, RunStep[]] => [id, []]))
  for (const step of await sql.query<RunStep>('SELECT * FROM "Step" WHERE "runId" = ANY($1) ORDER BY number', [
    runIds,
  ])) {
    byRun.get(step.runId)?.push(step)
  }
  return runIds.map((id) => byRun.get(id) ?? [])
}
