import { errors, util } from 'undici'
import type { Attempt } from '../domain/attempt.ts'
import { AddressRefused } from './guard.ts'
import { toOutput } from './output.ts'

export type Reply = { status: number; headers: Buffer[]; chunks: Buffer[] }

const MAX_RETRY_AFTER_MS = 300_000

export function outcomeOfReply(origin: string, { status, headers, chunks }: Reply, whole: boolean): Attempt {
  const summary = `HTTP ${status} from ${origin}`
  if (status < 300) return { kind: 'success', summary, output: toOutput(chunks, whole) }
  // The gateway gave up, but the receiver behind it may still be working.
  if (status === 504) return { kind: 'timeout', error: summary, output: toOutput(chunks, whole) }
  if (status === 408 || status === 429 || (status >= 500 && status < 600)) {
    const retryAfterMs = parseRetryAfter(util.parseHeaders(headers)['retry-after'])
    return { kind: 'retry', error: summary, output: toOutput(chunks, whole), retryAfterMs: retryAfterMs ?? undefined }
  }
  const error = status < 400 ? `${summary}; redirects are not followed` : summary
  return { kind: 'failed', error, output: toOutput(chunks, whole) }
}

/** Gives only the error's code, since its message may quote the request. */
export function outcomeOfError(origin: string, error: Error, sent: boolean): Attempt {
  if (error instanceof AddressRefused) return { kind: 'unavailable', error: error.message }
  if (error instanceof errors.InvalidArgumentError || error instanceof errors.NotSupportedError) {
    return { kind: 'invalid', error: `The request to ${origin} has an invalid method or header` }
  }
  const code = 'code' in error && error.code ? error.code : error.name
  return { kind: 'retry', error: `${sent ? 'Lost the connection to' : 'Could not connect to'} ${origin} (${code})` }
}

export function outcomeOfTimeout(origin: string, timeoutMs: number, sent: boolean): Attempt {
  const within = `within ${timeoutMs / 1000} s`
  return sent
    ? { kind: 'timeout', error: `No reply from ${origin} ${within}` }
    : { kind: 'retry', error: `Could not connect to ${origin} ${within}` }
}

function parseRetryAfter(header: string | string[] | undefined): number | null {
  const text = (Array.isArray(header) ? header[0] : header)?.trim() ?? ''
  let delay = Number.NaN
  if (/^\d+(\.\d+)?$/.test(text)) delay = Math.ceil(Number(text) * 1000)
  // HTTP dates are all in GMT, though the oldest form does not say so.
  else if (/\d\d:\d\d:\d\d/.test(text)) delay = Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text) - Date.now()
  return Number.isNaN(delay) ? null : Math.min(Math.max(delay, 0), MAX_RETRY_AFTER_MS)
}
