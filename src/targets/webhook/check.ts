import { originOf, type WebhookTarget } from '../../domain/job/target.ts'
import { refuse } from '../../domain/refusal.ts'
import type { GivenTarget } from '../../spec/targets.ts'
import type { Saving } from '../handler.ts'
import { resolveSecrets } from '../secrets.ts'
import { checkHeader } from './headers.ts'

type Checking = Pick<Saving, 'principal' | 'guard' | 'tenantGuard'>

export async function requireReachable({ principal, guard, tenantGuard }: Checking, url: string): Promise<void> {
  const refusal = await (principal.tenant ? tenantGuard : guard).checkUrl(url)
  if (refusal) refuse('INVALID_INPUT', refusal, ['url'])
}

export async function checkWebhook(
  given: GivenTarget<'WEBHOOK'>,
  services: Checking,
  previous?: WebhookTarget,
): Promise<WebhookTarget> {
  const { url, method, payload } = given
  if (payload !== null && (method === 'GET' || method === 'HEAD')) {
    refuse('INVALID_INPUT', `payload cannot be sent, as a ${method} request has no body.`, ['payload'])
  }
  const isSameOrigin = previous !== undefined && originOf(previous.url) === originOf(url)
  if (given.headers === undefined && previous?.headers.length && !isSameOrigin) {
    const message = 'headers must be given again, as the URL has another origin. Give [] to send none.'
    refuse('INVALID_INPUT', message, ['headers'])
  }
  const stored = isSameOrigin ? previous.headers : []
  const headers = resolveSecrets('headers', given.headers, stored, (name) => name.toLowerCase())
  headers.forEach(({ name, value }, index) => {
    const flaw = checkHeader(name, value)
    if (flaw) refuse('INVALID_INPUT', flaw, ['headers', String(index), checkHeader(name, '') ? 'name' : 'value'])
  })
  await requireReachable(services, url)
  return { ...given, headers }
}
