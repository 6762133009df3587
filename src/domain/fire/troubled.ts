import type { Fire, ResultStatus, Run } from '../model.ts'

export const troubledStatuses: readonly ResultStatus[] = ['FAILED', 'TIMEOUT', 'UNKNOWN']

/**
 * What the API's `troubled` filter means: the fire or its run ended badly, whatever the reason. `isLoss` asks something
 * else, whether to alert: a skip for quota is a loss but not troubled, and a running fire that a person stopped is
 * troubled but no loss.
 */
export const isTroubled = ({ resultStatus }: Pick<Fire, 'resultStatus'>, run: Pick<Run, 'status'> | null): boolean =>
  resultStatus ? troubledStatuses.includes(resultStatus) : run?.status === 'FAILED'
