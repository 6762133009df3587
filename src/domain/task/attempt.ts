/**
 * How one try at a target ended. `summary` and `error` hold no content, so they may be logged and shown to viewers;
 * `detail` and `output` are content.
 */
export type Attempt =
  | { kind: 'success'; summary: string; output: unknown }
  | ({ kind: 'retry'; retryAfterMs?: number } & Failure)
  | ({ kind: 'failed' | 'timeout' | 'unavailable' | 'invalid' } & Failure)
  /** The target answered with a redirect, so its URL must change. */
  | ({ kind: 'redirected' } & Failure)
  /** The target took the request, but its reply was cut off or could not be read. */
  | ({ kind: 'unknown' } & Failure)

interface Failure {
  error: string
  detail?: string
  output?: unknown
}
