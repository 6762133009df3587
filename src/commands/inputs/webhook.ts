import { z } from 'zod'
import { originOf, type Target, type WebhookTarget } from '../../domain/job/target.ts'
import { refuse } from '../../domain/refusal.ts'
import type { Services } from '../../services.ts'
import { checkHeader } from '../../targets/webhook/headers.ts'
import { integer, json, list, parse, text, verbatim } from './parse.ts'
import { resolveSecrets } from './secrets.ts'

const DEFAULT_TIMEOUT_SECONDS = 60
const methods = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']

export const httpUrl = text(4096).refine(
  (url) => /^https?:\/\/[^\s/][^\t\r\n]*$/i.test(url) && URL.canParse(url),
  'must be a whole http:// or https:// URL',
)

export async function requireReachable({ guard }: Services, url: string): Promise<void> {
  const refusal = await guard.checkUrl(url)
  if (refusal) refuse('INVALID_INPUT', refusal, ['url'])
}

const webhookInput = z.object({
  url: httpUrl,
  method: text(20)
    .toUpperCase()
    .refine((method) => methods.includes(method), `must be one of ${methods.join(', ')}`)
    .nullish(),
  headers: list(z.object({ name: text(200), value: verbatim(8192).trim().nullish() }), 50).nullish(),
  timeoutSeconds: integer(1, 86_400).nullish(),
  payload: json,
})

export async function readWebhook(services: Services, value: unknown, previous?: Target): Promise<WebhookTarget> {
  const { url, method, headers: given, timeoutSeconds, payload } = parse(webhookInput, value)
  if (payload !== null && (method === 'GET' || method === 'HEAD')) {
    refuse('INVALID_INPUT', `payload cannot be sent, as a ${method} request has no body.`, ['payload'])
  }
  const before = previous?.kind === 'WEBHOOK' ? previous : null
  const isSameOrigin = before !== null && originOf(before.url) === originOf(url)
  if (given === undefined && before?.headers.length && !isSameOrigin) {
    const message = 'headers must be given again, as the URL has another origin. Give [] to send none.'
    refuse('INVALID_INPUT', message, ['headers'])
  }
  const headers = resolveSecrets('headers', given, isSameOrigin ? before.headers : [], (name) => name.toLowerCase())
  headers.forEach(({ name, value }, index) => {
    const flaw = checkHeader(name, value)
    if (flaw) refuse('INVALID_INPUT', flaw, ['headers', String(index), checkHeader(name, '') ? 'name' : 'value'])
  })
  await requireReachable(services, url)
  return {
    kind: 'WEBHOOK',
    url,
    method: method ?? 'POST',
    headers,
    timeoutSeconds: timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    payload,
  }
}
