import type { ServerResponse } from 'node:http'
import type { GraphQLError } from 'graphql'

const statusByCode: Record<string, number> = {
  UNAUTHENTICATED: 401,
  REQUEST_TOO_LARGE: 413,
  RATE_LIMITED: 429,
  TOO_MANY_SUBSCRIPTIONS: 429,
  UNAVAILABLE: 503,
}

/** GraphQL reports these in its result. */
const plainStatusByCode: Record<string, number> = {
  BAD_REQUEST: 400,
  INVALID_INPUT: 400,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
}

/** The status and headers for an error that has its own. */
export function httpFormOf({ extensions: { code } }: GraphQLError) {
  const status = statusByCode[String(code)]
  const headers: Record<string, string> = status === 429 ? { 'retry-after': '1' } : {}
  return status ? { status, headers } : undefined
}

export function reply(response: ServerResponse, status: number, text: string, headers = {}): void {
  response
    .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store', ...headers })
    .end(`${text}\n`)
}

export function replyWithError(response: ServerResponse, error: GraphQLError): void {
  const { status = plainStatusByCode[String(error.extensions.code)] ?? 500, headers = {} } = httpFormOf(error) ?? {}
  reply(response, status, error.message, headers)
}
