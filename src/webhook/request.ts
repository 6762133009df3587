import type { Dispatcher } from 'undici'
import { sign } from './signature.ts'
import type { WebhookUrl } from './url.ts'

export type WebhookRequest = {
  /** The `webhook-id`: the same on every try. */
  id: string
  url: string
  method: string
  headers: { name: string; value: string }[]
  body: string
  /** For the whole try, from the name lookup on. */
  timeoutMs: number
  secrets: string[]
  timestampMs: number
}

/** The signed request as undici takes it. */
export function toDispatchOptions(request: WebhookRequest, url: WebhookUrl): Dispatcher.DispatchOptions {
  const method = request.method.toUpperCase()
  const body = method === 'GET' || method === 'HEAD' ? '' : request.body
  const timestamp = String(Math.floor(request.timestampMs / 1000))
  const signature = sign(request.secrets, request.id, timestamp, body)
  const headers = ['webhook-id', request.id, 'webhook-timestamp', timestamp, 'webhook-signature', signature]
  for (const { name, value } of request.headers) headers.push(name, value)
  if (!gives(request, 'user-agent')) headers.push('user-agent', 'cronfire')
  if (body !== '' && !gives(request, 'content-type')) headers.push('content-type', 'application/json')
  if (url.authorization && !gives(request, 'authorization')) headers.push('authorization', url.authorization)
  return { method, path: url.path, headers, body, idempotent: false, blocking: false }
}

function gives(request: WebhookRequest, header: string): boolean {
  return request.headers.some(({ name }) => name.toLowerCase() === header)
}
