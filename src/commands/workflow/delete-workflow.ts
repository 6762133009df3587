import type { Workflow } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import { findWorkflows } from '../../store/rows.ts'
import { emptyWorkflow, findWorkflowUser, lockWorkflowName } from '../../store/workflow/workflows.ts'
import { type Caller, owned } from '../caller.ts'

/** Its row stays without steps, as ended jobs and runs still name it. A run that is open has its own copy of them. */
export function deleteWorkflow(caller: Caller, { id }: { id: string }): Promise<Workflow> {
  return caller.db.transaction(async (tx) => {
    const read = async () =>
      owned(
        caller,
        'workflow',
        (await findWorkflows(tx, [id])).find(({ deletedAt }) => !deletedAt),
      )
    const { tenantId, name } = await read()
    await lockWorkflowName(tx, tenantId, name)
    const workflow = await read()
    requireUse(caller.principal, workflow, ['id'])
    // The deletion waits for any job that is being given the workflow, so its users are looked for afterwards.
    await emptyWorkflow(tx, id)
    const user = await findWorkflowUser(tx, id)
    if (user)
      refuse('IN_USE', `This workflow is started by “${user.name}”. Change or cancel every such job first.`, ['id'])
    return workflow
  })
}
