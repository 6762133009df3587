import { skipped } from '../fire/results.ts'
import type { Result } from '../model.ts'

/**
 * How one try at a target ended. `summary` and `error` hold no content, so they may be logged and shown to viewers;
 * `detail` and `output` are content.
 */
export type Attempt =
  /** `accepted` is a 202, after which the work may go on. */
  | { kind: 'success'; summary: string; output: unknown; accepted?: true }
  /** `refused` is the target's own word that it did not take the work. */
  | ({ kind: 'retry'; retryAfterMs?: number; refused?: true } & Failure)
  | ({ kind: 'failed' | 'unavailable' | 'invalid' } & Failure)
  | ({ kind: 'timeout'; accepted?: true } & Failure)
  /** The target answered with a redirect, so its URL must change. */
  | ({ kind: 'redirected' } & Failure)
  /** The target took the request, but its reply was cut off or could not be read. */
  | ({ kind: 'unknown'; accepted?: true } & Failure)

interface Failure {
  error: string
  detail?: string
  output?: unknown
}

/** The result of work whose last try ended so. */
export function resultOf(attempt: Attempt): Result {
  if (attempt.kind === 'success') {
    return { status: 'SUCCESS', source: 'SYSTEM', summary: attempt.summary || undefined, output: attempt.output }
  }
  const { error: summary, detail, output } = attempt
  if (attempt.kind === 'unavailable') return skipped('TARGET_UNAVAILABLE', summary)
  if (attempt.kind === 'invalid') return { ...skipped('INVALID_INPUT', summary), detail }
  if (attempt.kind === 'timeout')
    return { status: 'TIMEOUT', source: 'SYSTEM', reason: 'TIMEOUT', summary, detail, output }
  const failure = { source: 'SYSTEM', reason: 'TARGET_ERROR', summary, detail, output } as const
  if (attempt.kind === 'unknown') return { status: 'UNKNOWN', ...failure }
  return { status: 'FAILED', ...failure, ...(attempt.kind === 'redirected' && { redirected: true }) }
}
