import type { IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { stringifyJson } from '../json.ts'
import { backoffMs, pause } from './backoff.ts'
import type { Connection } from './connection.ts'
import { CronfireError, fromResponseErrors, messageOf, type ResponseError, unreachable } from './errors.ts'

export interface RequestOptions {
  signal?: AbortSignal
  /** Overrides the client's timeout. */
  timeoutSeconds?: number
}

interface Reply {
  status: number
  retryAfterSeconds: number
  body: string
}

const RATE_LIMIT_RETRIES = 5
const LONGEST_RETRY_AFTER_SECONDS = 60

/** Sends one operation. Only a 429 or a refused token is tried again here, as only then is it certain that nothing ran. */
export async function request<Result>(
  connection: Connection,
  operation: { query: string; variables?: unknown },
  options: RequestOptions = {},
): Promise<Result> {
  const body = stringifyJson(operation)
  return connection.token.use((authorization) => send<Result>({ ...connection, authorization }, body, options))
}

type Authorized = Connection & { authorization: string }

async function send<Result>(connection: Authorized, body: string, options: RequestOptions): Promise<Result> {
  for (let retries = 0; ; retries++) {
    const reply = await post(connection, body, options)
    if (reply.status !== 429) return dataOf(reply, connection)
    if (retries === RATE_LIMIT_RETRIES || reply.retryAfterSeconds > LONGEST_RETRY_AFTER_SECONDS) {
      throw new CronfireError('RATE_LIMITED', 'The server is limiting requests from this token. Try again later.')
    }
    await pause(reply.retryAfterSeconds * 1000 + backoffMs(retries), options.signal)
  }
}

// Not `fetch`, whose first use alone takes a good part of a short command's time.
async function post(connection: Authorized, body: string, options: RequestOptions): Promise<Reply> {
  const { url, authorization, tenant } = connection
  const { signal, timeoutSeconds = connection.timeoutSeconds } = options
  const http = await (url.protocol === 'https:' ? import('node:https') : import('node:http'))
  const headers = {
    authorization,
    'content-type': 'application/json',
    accept: 'application/json',
    ...(tenant && { 'cronfire-tenant': tenant }),
  }
  try {
    return await new Promise<Reply>((resolve, reject) => {
      const outgoing = http.request(url, { method: 'POST', headers, signal, timeout: timeoutSeconds * 1000 })
      outgoing.on('timeout', () => outgoing.destroy(new Error(`no reply within ${timeoutSeconds} s`)))
      outgoing.on('response', (response) => resolve(read(response)))
      outgoing.on('error', reject).end(body)
    })
  } catch (error) {
    signal?.throwIfAborted()
    throw unreachable(url, messageOf(error instanceof AggregateError ? error.errors[0] : error), error)
  }
}

async function read(response: IncomingMessage): Promise<Reply> {
  return {
    status: response.statusCode ?? 0,
    retryAfterSeconds: Number(response.headers['retry-after']) || 0,
    body: await text(response),
  }
}

function dataOf<Result>({ status, body }: Reply, connection: Connection): Result {
  const { url } = connection
  const result = resultOf<Result>(body, connection)
  if (status >= 500) {
    const why = result?.errors?.[0]?.message ?? `HTTP ${status}`
    throw new CronfireError('UNAVAILABLE', `cronfire at ${url.origin} is unavailable: ${why}`)
  }
  if (Array.isArray(result?.errors)) throw fromResponseErrors(result.errors)
  if (result?.data) return result.data
  // Some proxies answer so while the server behind them restarts.
  if (status === 404) throw unreachable(url, `${url.pathname} answered HTTP 404`)
  throw new CronfireError('BAD_RESPONSE', `${url.origin}${url.pathname} answered HTTP ${status}, but not in GraphQL.`)
}

function resultOf<Result>(body: string, { parse }: Connection) {
  try {
    return parse(body) as { data?: Result; errors?: ResponseError[] } | null
  } catch {
    return undefined
  }
}
