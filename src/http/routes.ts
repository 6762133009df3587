import type { RequestListener } from 'node:http'
import { promptly } from '../db/promptly.ts'
import type { Api } from '../graphql/api.ts'
import type { Services } from '../services.ts'
import { serveBackup } from './backup.ts'
import { isCallPath, serveCalls } from './calls.ts'
import { dashboard } from './dashboard.ts'
import { graphqlOverHttp } from './graphql.ts'
import { serveMcp } from './mcp.ts'
import { serveMetrics } from './metrics.ts'
import { reply, replyWithError } from './reply.ts'
import { serveSso } from './sso.ts'

export function routes({ db, settings }: Services, api: Api): RequestListener {
  const notFound: RequestListener = (_, response) => reply(response, 404, 'Not found')
  const serves = settings.role !== 'scheduler'
  const fallback = serves ? dashboard(notFound) : notFound
  const plain =
    (serve: typeof serveMetrics): RequestListener =>
    (request, response) =>
      serve(api, request, response).catch((error: unknown) => replyWithError(response, api.refusal(error)))
  const handlers: Record<string, RequestListener> = {
    '/graphql': serves ? graphqlOverHttp(api) : notFound,
    '/mcp': serves ? plain(serveMcp) : notFound,
    '/sso': serves ? plain(serveSso) : notFound,
    '/metrics': plain(serveMetrics),
    '/backup': plain(serveBackup),
    '/healthz': (_, response) => reply(response, 200, 'ok'),
    async '/readyz'(_, response) {
      if (api.draining) reply(response, 503, 'stopping')
      else if (await promptly(db.query('SELECT')).catch(() => false)) reply(response, 200, 'ready')
      else reply(response, 503, 'the database does not answer')
    },
  }
  const calls = serveCalls(api)
  return (request, response) => {
    const [path = ''] = (request.url ?? '').split('?', 1)
    const handler = (path.startsWith('/') && handlers[path]) || (isCallPath(path) ? calls : fallback)
    handler(request, response)
  }
}
