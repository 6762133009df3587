import { CronfireError, isTransient, RefusedError, type UserErrorFragment } from '../../client/index.ts'
import { CliError, EXIT } from '../errors.ts'
import { maskUrls } from './mask.ts'
import type { Terminal } from './terminal.ts'
import { red } from './text.ts'

const ACCESS_CODES = ['NO_SERVER', 'NO_TOKEN', 'UNAUTHENTICATED', 'BAD_OPTIONS', 'BAD_RESPONSE']

const HINTS: Record<string, string> = {
  UNREACHABLE: 'Is "cronfire serve" running there?',
  UNAUTHENTICATED: 'Check CRONFIRE_TOKEN: the token may have been rotated or revoked.',
  DRIFT: 'The job changed in the meantime. Look at it with "cronfire show", then ask again.',
}

/** Prints what went wrong and returns the exit code. */
export function reportFailure(terminal: Terminal, error: unknown): number {
  const code = error instanceof CronfireError ? error.code : 'FAILED'
  const [message = '', ...details] = [...linesAbout(error), ...(HINTS[code] ? [HINTS[code]] : [])].map(maskUrls)
  terminal.note([red('error: '), message], ...details.map((line) => `  ${line}`))
  terminal.report({ error: { code, message, details } }, () => [])
  return isTransient(error) || ACCESS_CODES.includes(code) ? EXIT.serverDown : EXIT.failed
}

export function describeUserError({ field, message }: UserErrorFragment): string {
  // The path starts with the mutation's own wrapping, which means nothing on a command line.
  const path = (field ?? []).join('.').replace(/^input(\.(jobs\.\d+|job|patch|id|expectedVersion))?(\.|$)/, '')
  return path ? `${path}: ${message}` : message
}

function linesAbout(error: unknown): string[] {
  if (error instanceof CliError) return [error.message, ...error.details]
  if (error instanceof RefusedError) return error.userErrors.map(describeUserError)
  return (error instanceof Error ? error.message : String(error)).split('\n')
}
