/**
 * How one try at a target ended. `summary` and `error` hold no content, so they may be logged and shown to viewers;
 * `detail` and `output` are content.
 */
export type Attempt =
  | { kind: 'success'; summary: string; output: unknown }
  | { kind: 'retry'; error: string; retryAfterMs?: number }
  | { kind: 'failed' | 'timeout' | 'unavailable' | 'invalid'; error: string; detail?: string; output?: unknown }
