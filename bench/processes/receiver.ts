import type { RequestListener } from 'node:http'
import { range } from '../rig/numbers.ts'
import { untilCount } from '../rig/time.ts'
import { listen } from './listen.ts'

/**
 * Notes the path and the time of each request, on `ports` ports, and answers after `delayMs`.
 * /missing and /silent are there to make fires fail and time out.
 */
export default async function openReceiver({ ports = 1, delayMs = 0 }) {
  const arrivals: { path: string; at: number; signed: boolean; id: unknown }[] = []
  const receive: RequestListener = (request, response) => {
    request.resume().on('end', () => {
      const { url: path = '', headers } = request
      arrivals.push({ path, at: Date.now(), signed: 'webhook-signature' in headers, id: headers['webhook-id'] })
      if (request.url === '/silent') return
      response.statusCode = request.url === '/missing' ? 404 : 204
      if (delayMs > 0) setTimeout(() => response.end(), delayMs)
      else response.end()
    })
  }
  const listeners = await Promise.all(range(ports).map(() => listen(receive)))

  return {
    origins: () => listeners.map(({ origin }) => origin),
    arrivals: (prefix = '') => arrivals.filter(({ path }) => path.startsWith(prefix)),
    count: (prefix: string) => arrivals.reduce((count, { path }) => count + Number(path.startsWith(prefix)), 0),
    received: (total: number) => untilCount('requests arrived', total, async () => arrivals.length, 5),
  }
}
