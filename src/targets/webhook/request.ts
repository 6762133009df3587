import type { Dispatcher } from 'undici'
import { sign } from './signature.ts'
import { parseWebhookUrl } from './url.ts'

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
  /** What `toDispatch` gave for this request, if it was worked out ahead. */
  dispatch?: Dispatch | null
  /** No try follows, so it must not be lost to a kept connection that the receiver is just closing. */
  isLastTry?: boolean
  /** A step of a workflow, whose reply later steps receive. */
  isStep?: boolean
}

const bodyOf = ({ method, body }: WebhookRequest) => (/^(GET|HEAD)$/i.test(method) ? '' : body)

export type Dispatch = { origin: string; options: Dispatcher.DispatchOptions }

/** The signed request as undici takes it, or null if its URL is bad. */
export function toDispatch(request: WebhookRequest): Dispatch | null {
  const url = parseWebhookUrl(request.url)
  if (!url) return null
  const method = request.method.toUpperCase()
  const body = bodyOf(request)
  const timestamp = String(Math.floor(request.timestampMs / 1000))
  const signature = sign(request.secrets, request.id, timestamp, body)
  const headers = ['webhook-id', request.id, 'webhook-timestamp', timestamp, 'webhook-signature', signature]
  for (const { name, value } of request.headers) headers.push(name, value)
  if (!gives(request, 'user-agent')) headers.push('user-agent', 'cronfire')
  if (body !== '' && !gives(request, 'content-type')) headers.push('content-type', 'application/json')
  if (url.authorization && !gives(request, 'authorization')) headers.push('authorization', url.authorization)
  return { origin: url.origin, options: { method, path: url.path, headers, body, idempotent: false, blocking: false } }
}

function gives(request: WebhookRequest, header: string): boolean {
  return request.headers.some(({ name }) => name.toLowerCase() === header)
}
