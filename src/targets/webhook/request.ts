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
  /** What `signatureOf` gave for this request, if it was worked out ahead. */
  signature?: string
  /** No try follows, so it must not be lost to a kept connection that the receiver is just closing. */
  isLastTry?: boolean
  /** A step of a workflow, whose reply later steps receive. */
  isStep?: boolean
}

const bodyOf = ({ method, body }: WebhookRequest) => (/^(GET|HEAD)$/i.test(method) ? '' : body)
const timestampOf = ({ timestampMs }: WebhookRequest) => String(Math.floor(timestampMs / 1000))

export const signatureOf = (request: WebhookRequest): string =>
  sign(request.secrets, request.id, timestampOf(request), bodyOf(request))

/** The signed request as undici takes it. */
export function toDispatchOptions(request: WebhookRequest, url: WebhookUrl): Dispatcher.DispatchOptions {
  const method = request.method.toUpperCase()
  const body = bodyOf(request)
  const timestamp = timestampOf(request)
  const signature = request.signature ?? signatureOf(request)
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
