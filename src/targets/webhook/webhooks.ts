import type { WebhookTarget } from '../../domain/job/target.ts'
import type { Invocation } from '../../domain/task/invocation.ts'
import { givenType, impliedType } from '../../domain/template/media-type.ts'
import { SECOND } from '../../domain/time.ts'
import { stringifyJson } from '../../json.ts'
import type { PreparedTry, Sender, TargetServices } from '../handler.ts'
import { type TenantOfTry, TenantTries } from '../tenant-tries.ts'
import { toDispatch, type WebhookRequest } from './request.ts'
import { createWebhookSender, type WebhookSender } from './sender.ts'

/** Well within the five minutes for which receivers accept a timestamp. */
const SIGNED_AHEAD_MS = 30 * SECOND
const ENVELOPE_BYTES = 300
const CALLBACK_HEADER = 'cronfire-callback-url'

type UnsignedRequest = Omit<WebhookRequest, 'secrets' | 'timestampMs'>

function envelope(
  { payload }: WebhookTarget,
  { fire, step }: Invocation,
  tenant?: string,
  callbackUrl?: string,
): string {
  const data = {
    fireId: fire.id,
    cronJobId: fire.cronJobId,
    scheduledFor: fire.scheduledFor.toISOString(),
    manual: fire.manual,
    ...(tenant && { tenant }),
    ...(callbackUrl && { callbackUrl }),
    payload,
    ...(step && { workflowRunId: step.runId, step: step.name, input: step.input, steps: step.outputs }),
  }
  // The time of the event, not of the try, so that every try has the same body.
  return stringifyJson({ type: 'cron.fire', timestamp: fire.createdAt.toISOString(), data })
}

function headersOf({ headers, body }: WebhookTarget): WebhookTarget['headers'] {
  if (!body || givenType(headers) !== undefined) return headers
  return [...headers, { name: 'content-type', value: impliedType(body) }]
}

function traced(headers: WebhookTarget['headers'], { traceparent }: Invocation): WebhookTarget['headers'] {
  if (!traceparent || headers.some(({ name }) => name.toLowerCase() === 'traceparent')) return headers
  return [...headers, { name: 'traceparent', value: traceparent }]
}

/** Makes and signs one node's webhooks. */
export class Webhooks implements Sender<WebhookTarget> {
  readonly #sender: WebhookSender
  /** With its own guard, and its own connections: one that the service has opened may lead to a private address. */
  readonly #tenantSender: WebhookSender
  readonly #tenantTries: TenantTries
  readonly #secretUrls: TargetServices['secretUrls']

  constructor(
    { db, guard, tenantGuard, settings, secretUrls }: TargetServices,
    private readonly secrets: () => string[],
  ) {
    this.#sender = createWebhookSender(guard, settings)
    this.#tenantSender = createWebhookSender(tenantGuard, settings)
    this.#tenantTries = new TenantTries(db)
    this.#secretUrls = secretUrls
  }

  prepare(target: WebhookTarget, invocation: Invocation): PreparedTry {
    const { url, method, timeoutSeconds, body } = target
    const callbackUrl = invocation.callback && this.#secretUrls.ofCallback(invocation.callback)
    const own = traced(headersOf(target), invocation)
    const headers = callbackUrl ? [...own, { name: CALLBACK_HEADER, value: callbackUrl }] : own
    const { deliveryId: id, isLastTry, step } = invocation
    const [timeoutMs, isStep] = [timeoutSeconds * SECOND, step !== undefined]
    const requestOf = (tenant?: string) => {
      return {
        id,
        url,
        method,
        headers,
        body: body ?? envelope(target, invocation, tenant, callbackUrl),
        timeoutMs,
        isLastTry,
        isStep,
      }
    }
    const { tenantId } = invocation.fire
    if (!tenantId) return this.prepareRequest(requestOf(), null)
    const bytes = (body ?? stringifyJson([target.payload, step])).length + ENVELOPE_BYTES
    return this.#tenantTries.prepare(tenantId, bytes, (tenant) => this.#ofTenant(requestOf(tenant.key), tenant))
  }

  /** A herd is prepared before its time, and signing then takes a tenth off the time that it takes to send. */
  prepareRequest(request: UnsignedRequest, tenantId: string | null): PreparedTry {
    const bytes = request.body.length
    if (tenantId) return this.#tenantTries.prepare(tenantId, bytes, (tenant) => this.#ofTenant(request, tenant))
    const ahead = signed(request, this.secrets())
    const isFresh = () => Date.now() - ahead.timestampMs < SIGNED_AHEAD_MS && ahead.secrets[0] === this.secrets()[0]
    return { bytes, send: () => this.#sender.send(isFresh() ? ahead : signed(ahead, this.secrets())) }
  }

  isSafeToRepeat(): boolean {
    return true
  }

  async close(): Promise<void> {
    await Promise.all([this.#sender.close(), this.#tenantSender.close()])
  }

  #ofTenant(request: UnsignedRequest, { secrets }: TenantOfTry): PreparedTry {
    const ahead = signed(request, secrets)
    return { bytes: ahead.body.length, send: () => this.#tenantSender.send(ahead) }
  }
}

function signed(unsigned: UnsignedRequest, secrets: string[]): WebhookRequest {
  const { id, url, method, headers, body, timeoutMs, isLastTry, isStep } = unsigned
  const timestampMs = Date.now()
  const request: WebhookRequest = { id, url, method, headers, body, timeoutMs, isLastTry, isStep, secrets, timestampMs }
  request.dispatch = toDispatch(request)
  return request
}
