import type { TargetHandler } from '../handler.ts'
import { checkWebhook } from './check.ts'
import { Webhooks } from './webhooks.ts'

export const webhook: TargetHandler<'WEBHOOK'> = {
  check: checkWebhook,
  sender: (services, secrets) => new Webhooks(services, secrets),
}
