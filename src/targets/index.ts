import type { TargetKind } from '../spec/targets.ts'
import { action } from './action/handler.ts'
import { agent } from './agent/handler.ts'
import { command } from './command/handler.ts'
import type { TargetHandler } from './handler.ts'
import { message } from './message/handler.ts'
import { ping } from './ping/handler.ts'
import { webhook } from './webhook/handler.ts'
import { workflow } from './workflow/handler.ts'

export const targetHandlers: { [Kind in TargetKind]: TargetHandler<Kind> } = {
  WEBHOOK: webhook,
  MESSAGE: message,
  AGENT: agent,
  ACTION: action,
  WORKFLOW: workflow,
  COMMAND: command,
  PING: ping,
}
