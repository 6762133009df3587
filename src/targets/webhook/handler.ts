import type { WebhookTarget } from '../../domain/job/target.ts'
import type { TargetHandler } from '../handler.ts'
import { Webhooks } from './webhooks.ts'

export const webhook: TargetHandler<WebhookTarget> = {
  sender: (services, secrets) => new Webhooks(services, secrets),
}
