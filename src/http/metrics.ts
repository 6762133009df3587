import type { IncomingMessage, ServerResponse } from 'node:http'
import { prometheusContentType } from 'prom-client'
import { promptly } from '../db/promptly.ts'
import { isOperator } from '../domain/access/scope.ts'
import type { Api } from '../graphql/api.ts'
import { unauthenticated } from '../graphql/errors.ts'
import { LimitError } from '../graphql/limits/limits.ts'
import { reply } from './reply.ts'

/** For any person of the service. An outage is when metrics matter most, so a token that worked before it still does. */
export async function serveMetrics(api: Api, { headers, socket }: IncomingMessage, response: ServerResponse) {
  const { principal } = await promptly(api.admission.admit(headers.authorization, socket.remoteAddress)).catch(
    (error: unknown) => {
      const principal = api.authenticator.lastKnown(headers.authorization)
      if (!principal || error instanceof LimitError) throw error
      return { principal }
    },
  )
  if (!principal) throw unauthenticated()
  if (!isOperator(principal)) reply(response, 403, 'Metrics are for a viewer, editor or admin of the service.')
  else reply(response, 200, await api.metrics.render(), { 'content-type': prometheusContentType })
}
