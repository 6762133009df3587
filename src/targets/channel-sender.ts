import { isMailUrl } from '../domain/alert/channel.ts'
import { retryingUnanswered } from '../domain/alert/push.ts'
import type { PushWork } from '../domain/model.ts'
import { isLastTry } from '../domain/task/retry.ts'
import { SECOND } from '../domain/time.ts'
import type { PreparedTry, TargetServices } from './handler.ts'
import { sendMail } from './mail/send-mail.ts'
import type { MailSettings } from './mail/settings.ts'
import { Webhooks } from './webhook/webhooks.ts'

const TIMEOUT_MS = 30 * SECOND

/** Sends one node's pushes to channels: as mail, or as webhooks on connections that no job shares. */
export class ChannelSender {
  readonly #mailSettings: MailSettings
  readonly #webhooks: Webhooks

  constructor(services: TargetServices & { settings: MailSettings }, secrets: () => string[]) {
    this.#mailSettings = services.settings
    this.#webhooks = new Webhooks(services, secrets)
  }

  prepare(work: PushWork): PreparedTry {
    const { id, push, tenantId } = work.task
    const { url, body } = push
    const message = { id, url, body, timeoutMs: TIMEOUT_MS }
    if (isMailUrl(url)) {
      const send = () => ({ outcome: sendMail(this.#mailSettings, { ...message, tenantId }), abort() {} })
      return { bytes: body.length, send }
    }
    const request = { ...message, method: 'POST', headers: [], isLastTry: isLastTry(work) }
    const prepared = this.#webhooks.prepareRequest(request, tenantId)
    return body === push.bodies.JSON ? prepared : forPeople(prepared)
  }

  close(): Promise<void> {
    return this.#webhooks.close()
  }
}

/** Slack and PagerDuty are tried again where a program's webhook would not be. */
function forPeople(prepared: PreparedTry): PreparedTry {
  return {
    bytes: prepared.bytes,
    send(progress) {
      const { outcome, abort } = prepared.send(progress)
      return { outcome: outcome.then(retryingUnanswered), abort }
    },
  }
}
