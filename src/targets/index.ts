import type { Target, TargetKind } from '../domain/job/target.ts'
import { action } from './action/handler.ts'
import type { TargetHandler } from './handler.ts'
import { webhook } from './webhook/handler.ts'

export const targetHandlers: { [Kind in TargetKind]: TargetHandler<Extract<Target, { kind: Kind }>> } = {
  WEBHOOK: webhook,
  MESSAGE: {},
  AGENT: {},
  ACTION: action,
  WORKFLOW: {},
  COMMAND: {},
}
