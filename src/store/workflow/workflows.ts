import { only, type Sql } from '../../db/db.ts'
import type { Workflow } from '../../domain/model.ts'
import { stringifyJson } from '../../json.ts'

// Not through Prisma, which would round the long numbers of a step's payload.

export async function findWorkflowByName(sql: Sql, name: string): Promise<Workflow | undefined> {
  return (await sql.query<Workflow>('SELECT * FROM "Workflow" WHERE name = $1', [name]))[0]
}

/** A workflow that has this name already keeps its id. */
export async function upsertWorkflow(sql: Sql, workflow: Workflow): Promise<Workflow> {
  const { id, name, steps, updatedAt } = workflow
  const rows = await sql.query<{ id: string }>(
    `INSERT INTO "Workflow" (id, name, steps, "updatedAt") VALUES ($1, $2, $3, $4)
     ON CONFLICT (name) DO UPDATE SET (steps, "updatedAt") = (excluded.steps, excluded."updatedAt") RETURNING id`,
    [id, name, stringifyJson(steps), updatedAt],
  )
  return { ...workflow, ...only(rows) }
}
