import { existsSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { fileURLToPath } from 'node:url'
import sirv from 'sirv'

const directory = fileURLToPath(new URL('../../dist/dashboard', import.meta.url))

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

/** The built dashboard. Each of its views has its own URL, so a path that is no file gets the page. */
export function dashboard(notFound: RequestListener): RequestListener {
  if (!existsSync(directory)) return notFound
  const files = sirv(directory, {
    single: true,
    etag: true,
    setHeaders(response, path) {
      response.setHeader('content-security-policy', policy)
      response.setHeader('x-content-type-options', 'nosniff')
      response.setHeader('referrer-policy', 'no-referrer')
      response.setHeader(
        'cache-control',
        path.startsWith('/assets/') ? 'public, max-age=31536000, immutable' : 'no-cache',
      )
    },
  })
  return (request, response) => {
    if (request.method === 'GET' || request.method === 'HEAD')
      files(request, response, () => notFound(request, response))
    else notFound(request, response)
  }
}
