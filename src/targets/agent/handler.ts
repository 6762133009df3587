import { requireTarget } from '../../domain/access/access.ts'
import type { TargetHandler } from '../handler.ts'

export const agent: TargetHandler<'AGENT'> = {
  async check(target, { principal, requireAgent }) {
    requireTarget(principal, target, ['agentId'])
    await requireAgent(target.agentId)
    return target
  },
}
