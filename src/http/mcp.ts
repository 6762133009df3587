import type { IncomingMessage, ServerResponse } from 'node:http'
import { MINUTE } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import { unauthenticated } from '../graphql/errors.ts'
import { accountOf } from '../graphql/limits/admission.ts'
import { Reservation } from '../graphql/limits/memory.ts'
import { onResponseEnd, readBody } from './body.ts'
import { isListedOrigin } from './origins.ts'
import { reply } from './reply.ts'

/** MCP over HTTP. The caller is admitted and limited as at /graphql; only then is the SDK loaded. */
export async function serveMcp(api: Api, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method, headers, socket } = request
  if (headers.origin !== undefined) {
    // The protocol asks for a refusal, where CORS alone would let in a page whose name was pointed at this server.
    if (!isListedOrigin(api.services.settings, headers.origin))
      return reply(response, 403, 'CRONFIRE_CORS_ORIGINS does not list this origin.')
    response.setHeader('access-control-allow-origin', headers.origin).setHeader('vary', 'origin')
    response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? '')
    response.setHeader('access-control-expose-headers', 'retry-after, www-authenticate')
    if (method === 'OPTIONS') return void response.writeHead(204).end()
  }
  if (method !== 'POST') return reply(response, 405, 'Send MCP messages with POST.', { allow: 'POST' })

  const admitted = await api.admission.admit(headers.authorization, socket.remoteAddress, headers['cronfire-tenant'])
  const { principal, documents } = admitted
  if (!principal) {
    response.setHeader('www-authenticate', 'Bearer')
    throw unauthenticated()
  }
  // A model gets an agent's rights only.
  if (principal.role !== 'AGENT')
    return reply(response, 403, `MCP needs an agent's token, not that of ${principal.role}.`)

  const reservation = new Reservation(api.memory, accountOf(principal))
  onResponseEnd(request, response, () => reservation.release())
  const body = await readBody(request, documents.limits, reservation)
  const [{ answerMcp }, { localClient }] = await Promise.all([import('../mcp/http.ts'), import('./local-client.ts')])
  const client = localClient(api, admitted, {
    reservation,
    onClose: (listener) => onResponseEnd(request, response, listener),
  })
  const head = new Request('http://cronfire/mcp', { method, headers: headers as Record<string, string> })
  const answer = await answerMcp(client, head, body)
  const text = await answer.text()
  // An answer that nobody reads must not hold its memory for ever.
  response.setTimeout(MINUTE)
  response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), 'cache-control': 'no-store' }).end(text)
}
