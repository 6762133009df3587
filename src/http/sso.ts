import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Api } from '../graphql/api.ts'
import { apiError } from '../graphql/errors.ts'
import { Reservation } from '../graphql/limits/memory.ts'
import { onResponseEnd, readBody } from './body.ts'
import { reply } from './reply.ts'

function parsed(body: string): unknown {
  try {
    return JSON.parse(body)
  } catch {
    throw apiError('BAD_REQUEST', 'The request is not valid JSON.')
  }
}

/** For the dashboard: a GET says whether there is single sign-on, and a POST takes one of its steps. */
export async function serveSso(api: Api, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const answer = (value: object) => reply(response, 200, JSON.stringify(value), { 'content-type': 'application/json' })
  if (request.method !== 'POST') return answer({ enabled: api.sso !== undefined })
  if (!api.sso) return reply(response, 404, 'This server has no single sign-on.')
  const { documents } = await api.admission.admit(undefined, request.socket.remoteAddress)
  const reservation = new Reservation(api.memory)
  onResponseEnd(request, response, () => reservation.release())
  answer(await api.sso.flow.take(parsed(await readBody(request, documents.limits, reservation))))
}
