import { refuse } from '../../domain/refusal.ts'
import type { TargetHandler } from '../handler.ts'
import { resolveSecrets } from '../secrets.ts'

export const command: TargetHandler<'COMMAND'> = {
  async check(given, { requireAgent }, previous) {
    await requireAgent(given.agentId)
    // Stored values go to the same runner only.
    const isSameRunner = previous?.agentId === given.agentId
    if (given.env === undefined && previous?.env.length && !isSameRunner) {
      refuse('INVALID_INPUT', 'env must be given again, as the command goes to another agent.', ['env'])
    }
    return { ...given, env: resolveSecrets('env', given.env, isSameRunner ? previous.env : []) }
  },
}
