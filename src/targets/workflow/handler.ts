import type { TargetHandler } from '../handler.ts'

export const workflow: TargetHandler<'WORKFLOW'> = {
  async check(target, { requireWorkflow }) {
    await requireWorkflow(target.workflowId)
    return target
  },
}
