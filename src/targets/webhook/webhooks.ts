import type { WebhookTarget } from '../../domain/job/target.ts'
import type { Invocation } from '../../domain/task/invocation.ts'
import { SECOND } from '../../domain/time.ts'
import { stringifyJson } from '../../json.ts'
import type { PreparedTry, Sender, TargetServices } from '../handler.ts'
import { signatureOf, type WebhookRequest } from './request.ts'
import { createWebhookSender, type WebhookSender } from './sender.ts'

/** Well within the five minutes for which receivers accept a timestamp. */
const SIGNED_AHEAD_MS = 30 * SECOND

type UnsignedRequest = Omit<WebhookRequest, 'secrets' | 'timestampMs'>

function envelope({ payload }: WebhookTarget, { fire, step }: Invocation): string {
  const data = {
    fireId: fire.id,
    cronJobId: fire.cronJobId,
    scheduledFor: fire.scheduledFor.toISOString(),
    manual: fire.manual,
    payload,
    ...(step && { workflowRunId: step.runId, step: step.name, input: step.input, steps: step.outputs }),
  }
  // The time of the event, not of the try, so that every try has the same body.
  return stringifyJson({ type: 'cron.fire', timestamp: fire.createdAt.toISOString(), data })
}

/** Makes and signs one node's webhooks. */
export class Webhooks implements Sender<WebhookTarget> {
  readonly #sender: WebhookSender

  constructor(
    { guard, settings }: TargetServices,
    private readonly secrets: () => string[],
  ) {
    this.#sender = createWebhookSender(guard, settings)
  }

  prepare(target: WebhookTarget, invocation: Invocation): PreparedTry {
    const { url, method, headers, timeoutSeconds } = target
    const { deliveryId: id, isLastTry, step } = invocation
    const [body, timeoutMs] = [envelope(target, invocation), timeoutSeconds * SECOND]
    return this.prepareRequest({ id, url, method, headers, body, timeoutMs, isLastTry, isStep: step !== undefined })
  }

  /** A herd is prepared before its time, and signing then takes a tenth off the time that it takes to send. */
  prepareRequest(request: UnsignedRequest): PreparedTry {
    const ahead = this.#signed(request)
    const isFresh = () => Date.now() - ahead.timestampMs < SIGNED_AHEAD_MS && ahead.secrets[0] === this.secrets()[0]
    return { bytes: ahead.body.length, send: () => this.#sender.send(isFresh() ? ahead : this.#signed(ahead)) }
  }

  isSafeToRepeat(): boolean {
    return true
  }

  close(): Promise<void> {
    return this.#sender.close()
  }

  #signed({ id, url, method, headers, body, timeoutMs, isLastTry, isStep }: UnsignedRequest): WebhookRequest {
    const [secrets, timestampMs] = [this.secrets(), Date.now()]
    const request: WebhookRequest = {
      id,
      url,
      method,
      headers,
      body,
      timeoutMs,
      isLastTry,
      isStep,
      secrets,
      timestampMs,
    }
    request.signature = signatureOf(request)
    return request
  }
}
