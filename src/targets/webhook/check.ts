import { originOf, type WebhookTarget } from '../../domain/job/target.ts'
import { refuse } from '../../domain/refusal.ts'
import { beginsLikeJson, givenType, isJson } from '../../domain/template/media-type.ts'
import { withStandIns } from '../../domain/template/syntax.ts'
import type { GivenTarget } from '../../spec/targets.ts'
import type { Saving } from '../handler.ts'
import { resolveSecrets } from '../secrets.ts'
import { checkHeader } from './headers.ts'

type Checking = Pick<Saving, 'principal' | 'guard' | 'tenantGuard' | 'templates'>

export async function requireReachable({ principal, guard, tenantGuard }: Checking, url: string): Promise<void> {
  const refusal = await (principal.tenant ? tenantGuard : guard).checkUrl(url)
  if (refusal) refuse('INVALID_INPUT', refusal, ['url'])
}

export function checkRequest({ method, payload, body, headers }: WebhookTarget, templates = false): void {
  headers.forEach(({ name, value }, index) => {
    const flaw = checkHeader(name, value)
    if (flaw) refuse('INVALID_INPUT', flaw, ['headers', String(index), checkHeader(name, '') ? 'name' : 'value'])
  })
  const given = body !== null ? 'body' : payload !== null && 'payload'
  if (given && (method === 'GET' || method === 'HEAD')) {
    refuse('INVALID_INPUT', `${given} cannot be sent, as a ${method} request has no body.`, [given])
  }
  if (body === null) return
  if (payload !== null) refuse('INVALID_INPUT', 'body takes the place of payload, so give only one of them.', ['body'])
  const outline = templates ? withStandIns(body) : body
  if (givenType(headers) === undefined && beginsLikeJson(outline) && !isJson(outline)) {
    const message = 'body begins like JSON, but is not valid JSON. Correct it, or give a Content-Type header.'
    refuse('INVALID_INPUT', message, ['body'])
  }
}

export async function checkWebhook(
  given: GivenTarget<'WEBHOOK'>,
  services: Checking,
  previous?: WebhookTarget,
): Promise<WebhookTarget> {
  const { url } = given
  const isSameOrigin = previous !== undefined && originOf(previous.url) === originOf(url)
  if (given.headers === undefined && previous?.headers.length && !isSameOrigin) {
    const message = 'headers must be given again, as the URL has another origin. Give [] to send none.'
    refuse('INVALID_INPUT', message, ['headers'])
  }
  const stored = isSameOrigin ? previous.headers : []
  const headers = resolveSecrets('headers', given.headers, stored, (name) => name.toLowerCase())
  checkRequest({ ...given, headers }, services.templates)
  await requireReachable(services, url)
  return { ...given, headers }
}
