import { GraphQLError } from 'graphql'

export const KiB = 1024
export const MiB = 1024 * KiB

/** What one request may be. docs/limits.md states these. */
export const tokenLimits = {
  bytes: 8 * MiB,
  jsonValues: 500_000,
  /** Far above what a stored JSON value may have, so that its own check can name the field. */
  nesting: 200,
  tokens: 250_000,
  definitions: 200,
  selections: 20_000,
  depth: 25,
  aliases: 1000,
  comparisons: 50_000,
  cost: 600_000,
  eventCost: 5000,
}

export type Limits = typeof tokenLimits

/** Without a valid token only introspection answers, and this is enough for it. */
export const anonymousLimits: Limits = {
  ...tokenLimits,
  bytes: 32 * KiB,
  tokens: 2000,
  selections: 1000,
  aliases: 20,
  comparisons: 2000,
  cost: 150_000,
}

export const MAX_READ_BYTES = 96 * MiB
export const MAX_RESPONSE_BYTES = 32 * MiB

type Code = 'REQUEST_TOO_LARGE' | 'QUERY_TOO_COMPLEX' | 'RESPONSE_TOO_LARGE' | 'TOO_MANY_SUBSCRIPTIONS' | 'RATE_LIMITED'

export class LimitError extends GraphQLError {
  constructor(code: Code | 'UNAUTHENTICATED', message: string, more = {}) {
    super(message, { extensions: { code, ...more } })
  }
}

/** Promises that nothing was changed, so the same request can be sent again. */
export const rateLimited = (why: string) =>
  new LimitError('RATE_LIMITED', `${why} Try again in a second.`, { retryAfterSeconds: 1 })

/** For a caller without a valid token, the token is the cause worth naming. */
export function pastLimit(limits: Limits, code: Code, message: string): LimitError {
  if (limits !== anonymousLimits) return new LimitError(code, message)
  return new LimitError('UNAUTHENTICATED', `Send a valid token. Without one, limits are low: ${message}`)
}

export const count = (number: number): string => number.toLocaleString('en-US')

export const size = (bytes: number): string => (bytes < MiB ? `${bytes / KiB} KiB` : `${bytes / MiB} MiB`)
