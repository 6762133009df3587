import { inspect } from 'node:util'
import type { UserErrorFragment } from './generated/graphql.ts'

/**
 * Every failure of the client. `code` is the server's (`UNAUTHENTICATED`, `DRIFT`, …) or one of the client's own:
 * `BAD_OPTIONS`, `UNREACHABLE`, `UNAVAILABLE`, `RATE_LIMITED`, `BAD_RESPONSE` and `GRAPHQL_ERROR`.
 */
export class CronfireError extends Error {
  override name = 'CronfireError'
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** A mutation that the server refused. `code` is that of the first user error. */
export class RefusedError extends CronfireError {
  override name = 'RefusedError'
  readonly userErrors: readonly UserErrorFragment[]

  constructor(userErrors: readonly UserErrorFragment[]) {
    const lines = userErrors.map(({ field, message }) => (field?.length ? `${field.join('.')}: ${message}` : message))
    super(userErrors[0]?.code ?? 'INVALID_INPUT', lines.join('\n'))
    this.userErrors = userErrors
  }
}

/** Returns a mutation's payload, or throws its `userErrors` as a `RefusedError`. */
export function accepted<Payload extends { userErrors: readonly UserErrorFragment[] }>(payload: Payload): Payload {
  if (payload.userErrors.length > 0) throw new RefusedError(payload.userErrors)
  return payload
}

const TRANSIENT_CODES = ['UNREACHABLE', 'UNAVAILABLE', 'RATE_LIMITED', 'INTERNAL_SERVER_ERROR']

/** Whether the same call may succeed later, as it would after a server restart. */
export function isTransient(error: unknown): boolean {
  return error instanceof CronfireError && TRANSIENT_CODES.includes(error.code)
}

export interface ResponseError {
  message: string
  extensions?: { code?: unknown }
}

export function fromResponseErrors(errors: readonly ResponseError[]): CronfireError {
  const code = errors[0]?.extensions?.code
  const messages = new Set(errors.map(({ message }) => message))
  return new CronfireError(typeof code === 'string' ? code : 'GRAPHQL_ERROR', [...messages].join('\n'))
}

export function unreachable(url: URL, why: string, cause?: unknown): CronfireError {
  return new CronfireError('UNREACHABLE', `Cannot reach cronfire at ${url.origin}: ${why}`, { cause })
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message || error.name
  return typeof error === 'string' ? error : inspect(error)
}
