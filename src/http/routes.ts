import type { RequestListener, ServerResponse } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { SECOND } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import type { Services } from '../services.ts'
import { dashboard } from './dashboard.ts'
import { graphqlOverHttp } from './graphql.ts'

const READY_WITHIN_MS = 2 * SECOND

export function reply(response: ServerResponse, status: number, text: string): void {
  response
    .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' })
    .end(`${text}\n`)
}

export function routes({ db, settings }: Services, api: Api): RequestListener {
  const notFound: RequestListener = (_, response) => reply(response, 404, 'Not found')
  const serves = settings.role !== 'scheduler'
  const fallback = serves ? dashboard(notFound) : notFound
  const handlers: Record<string, RequestListener> = {
    '/graphql': serves ? graphqlOverHttp(api) : notFound,
    '/healthz': (_, response) => reply(response, 200, 'ok'),
    async '/readyz'(_, response) {
      const answers = db.query('SELECT').then(Boolean, () => false)
      if (api.draining) reply(response, 503, 'stopping')
      else if (await Promise.race([answers, sleep(READY_WITHIN_MS, false, { ref: false })]))
        reply(response, 200, 'ready')
      else reply(response, 503, 'the database does not answer')
    },
  }
  return (request, response) => {
    const [path = ''] = (request.url ?? '').split('?', 1)
    const handler = (path.startsWith('/') && handlers[path]) || fallback
    handler(request, response)
  }
}
