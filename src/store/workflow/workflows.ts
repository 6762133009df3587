import { only, type Sql, type Transaction } from '../../db/db.ts'
import type { Workflow } from '../../domain/model.ts'
import { stringifyJson } from '../../json.ts'
import { ownedBy, sameName } from '../scope.ts'
import { Params } from '../tables.ts'

// Not through Prisma, which would round the long numbers of a step's payload.

export async function findWorkflowByName(
  sql: Sql,
  tenantId: string | null,
  name: string,
): Promise<Workflow | undefined> {
  const params = new Params()
  const text = `SELECT * FROM "Workflow" WHERE ${ownedBy(tenantId, params)} AND name = ${params.add(name)}
    AND "deletedAt" IS NULL`
  return (await sql.query<Workflow>(text, params.values))[0]
}

/** Keeps others from saving under this name until the transaction ends, whether or not a workflow has it yet. */
export async function lockWorkflowName(tx: Transaction, tenantId: string | null, name: string): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`workflow ${tenantId} ${name}`])
}

/** A workflow that has or had this name keeps its id. */
export async function upsertWorkflow(sql: Sql, workflow: Workflow): Promise<Workflow> {
  const { id, name, steps, updatedAt, tenantId } = workflow
  const rows = await sql.query<{ id: string }>(
    `INSERT INTO "Workflow" (id, name, steps, "updatedAt", "tenantId") VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT ${sameName(tenantId)} DO UPDATE
       SET (steps, "updatedAt", "deletedAt") = (excluded.steps, excluded."updatedAt", NULL) RETURNING id`,
    [id, name, stringifyJson(steps), updatedAt, tenantId],
  )
  return { ...workflow, ...only(rows) }
}

/** Those of the workflows that exist. Until the transaction ends they can be saved, but not deleted. */
export async function holdWorkflows(tx: Transaction, ids: string[]): Promise<Set<string>> {
  const text = 'SELECT id FROM "Workflow" WHERE id = ANY($1) AND "deletedAt" IS NULL FOR KEY SHARE'
  return new Set((ids.length > 0 ? await tx.query<{ id: string }>(text, [ids]) : []).map(({ id }) => id))
}

/** A live job that starts the workflow. */
export async function findWorkflowUser(sql: Sql, id: string): Promise<{ name: string } | undefined> {
  const text = `SELECT name FROM "CronJob" WHERE "targetRef" = $1 AND "targetKind" = 'WORKFLOW' AND "endedAt" IS NULL LIMIT 1`
  return (await sql.query<{ name: string }>(text, [id]))[0]
}

export async function emptyWorkflow(tx: Transaction, id: string): Promise<void> {
  // The update alone would not wait for those who hold it.
  await tx.query('SELECT FROM "Workflow" WHERE id = $1 FOR UPDATE', [id])
  await tx.query(`UPDATE "Workflow" SET (steps, "updatedAt", "deletedAt") = ('[]', $2, $2) WHERE id = $1`, [id, tx.now])
  await tx.query('DELETE FROM "FileEntry" WHERE id = $1', [id])
}

/** The first few live jobs that start the workflow and that no admin changed last, each with how many there are. */
export function findNonAdminsJobs(sql: Sql, id: string): Promise<{ id: string; name: string; count: number }[]> {
  return sql.query(
    `SELECT j.id, j.name, count(*) OVER ()::int AS count FROM "CronJob" j JOIN "Principal" p ON p.id = j."changedById"
     WHERE j."targetRef" = $1 AND j."targetKind" = 'WORKFLOW' AND j."endedAt" IS NULL AND p.role <> 'ADMIN'
     ORDER BY j.name LIMIT 5`,
    [id],
  )
}
