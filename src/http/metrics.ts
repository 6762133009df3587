import type { RequestListener } from 'node:http'
import { prometheusContentType } from 'prom-client'
import { promptly } from '../db/promptly.ts'
import type { Api } from '../graphql/api.ts'
import { reply } from './reply.ts'

/** For any person's token. An outage is when metrics matter most, so a token that worked before it still does. */
export function metricsRoute({ authenticator, metrics }: Api): RequestListener {
  return async ({ headers: { authorization } }, response) => {
    const principal = await promptly(authenticator.authenticate(authorization)).catch(() =>
      authenticator.lastKnown(authorization),
    )
    if (!principal) reply(response, 401, 'Send a valid token as "Authorization: Bearer TOKEN".')
    else if (principal.role === 'AGENT') reply(response, 403, 'Metrics are for a viewer, editor or admin.')
    else reply(response, 200, await metrics.render(), { 'content-type': prometheusContentType })
  }
}
