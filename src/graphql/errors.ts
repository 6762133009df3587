import { type ExecutionResult, GraphQLError } from 'graphql'
import pg from 'pg'
import type { Logger } from 'pino'
import { isConnectionFailure } from '../db/driver.ts'
import { isPrismaConnectionFailure, wrappedState } from '../db/prisma.ts'
import { Refusal } from '../domain/refusal.ts'
import { CursorError } from '../feed/cursor.ts'

const MAX_ERRORS = 100
const MAX_MESSAGE_LENGTH = 1000

/** graphql-js quotes a bad value whole, and names the cause after it. */
export function briefly(message: string): string {
  const half = MAX_MESSAGE_LENGTH / 2
  // Joined rather than added, since a slice would keep the whole text alive.
  return message.length > MAX_MESSAGE_LENGTH ? [message.slice(0, half), message.slice(-half)].join(' … ') : message
}

export const apiError = (code: string, message: string, field?: string[] | null): GraphQLError =>
  new GraphQLError(message, { extensions: { code, ...(field && { field }) } })

export const unauthenticated = (message = 'Send a valid token as "Authorization: Bearer TOKEN".') =>
  apiError('UNAUTHENTICATED', message)

/** The classes of connection, resource and shutdown errors, a session's timeouts, and a server that only reads. */
const OUTAGE_STATE = /^(08|53|57|25P03|25P04|25006)/

/** Whether the database, a socket or the pool failed, so that the same may work later. */
export function isOutage(error: Error): boolean {
  if (error instanceof pg.DatabaseError) {
    return OUTAGE_STATE.test(error.code ?? '') || /^(FATAL|PANIC)$/.test(error.severity ?? '')
  }
  return OUTAGE_STATE.test(wrappedState(error) ?? '') || isPrismaConnectionFailure(error) || isConnectionFailure(error)
}

function publicForm(thrown: Error, log: Logger): GraphQLError {
  if (thrown instanceof GraphQLError) return thrown
  if (thrown instanceof CursorError) return apiError(thrown.code, thrown.message, ['after'])
  const [refusal] = thrown instanceof Refusal ? thrown.errors : []
  if (refusal) return apiError(refusal.code, thrown.message, refusal.field)
  if (isOutage(thrown)) {
    log.debug({ err: thrown }, 'A request found the database away')
    return apiError(
      'UNAVAILABLE',
      'The database is not available. Try again; with an idempotencyKey that is always safe.',
    )
  }
  log.error({ err: thrown }, 'A request failed')
  return apiError('INTERNAL_SERVER_ERROR', 'Something went wrong on the server. Its log has the cause.')
}

/** Gives any error a code, and keeps all but our own words from the client. */
export function publicError(thrown: unknown, log: Logger): GraphQLError {
  const located = thrown instanceof GraphQLError ? thrown : undefined
  const { message, extensions } = publicForm(
    located?.path ? (located.originalError ?? located) : (thrown as Error),
    log,
  )
  return new GraphQLError(briefly(message), {
    nodes: located?.nodes,
    source: located?.source,
    positions: located?.positions,
    path: located?.path,
    extensions: { code: 'INVALID_INPUT', ...extensions },
  })
}

export function publicResult(result: ExecutionResult, log: Logger): ExecutionResult {
  return result.errors
    ? { ...result, errors: result.errors.slice(0, MAX_ERRORS).map((error) => publicError(error, log)) }
    : result
}
