import type { Sql } from '../../db/db.ts'
import type { JobVersion } from '../../domain/model.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import { findWorkflows } from '../../store/rows.ts'
import type { Caller } from '../caller.ts'

/** Refuses a caller who may not use the workflow that the job starts, if it starts one. */
export async function requireWorkflowOf({ principal }: Caller, sql: Sql, { target }: JobVersion): Promise<void> {
  if (target.kind === 'WORKFLOW') requireUse(principal, (await findWorkflows(sql, [target.workflowId]))[0], ['id'])
}
