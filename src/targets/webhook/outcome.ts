import { errors } from 'undici'
import { storableText } from '../../domain/storable.ts'
import type { Attempt } from '../../domain/task/attempt.ts'
import { AddressRefused } from './guard.ts'
import { type Output, textOutput, wholeOutput } from './output.ts'
import { ProxyFailed } from './proxy.ts'
import type { BodyText, ReplyBody } from './reply-body.ts'
import type { ReplyHead } from './reply-head.ts'

export type Reply = { head: ReplyHead; body: ReplyBody; isStep: boolean }

/** How the reading of a reply ended. */
export type Ending = 'whole' | { timeoutMs: number } | { cause: string }

const MAX_RETRY_AFTER_MS = 300_000
const MAX_LOCATION_LENGTH = 4096
const TOO_LARGE: Output = { value: null, note: 'its output is too large to keep' }

/** For a reply of which something has arrived. */
export function outcomeOfReply(origin: string, { head, body, isStep }: Reply, ending: Ending): Attempt {
  const { status } = head
  const text = body.text(head, ending === 'whole')
  const kept = outputOf(text, body.maxBytes)
  const answer = `${status ? `HTTP ${status}` : 'A reply'} from ${origin}`
  if (status && status >= 300) return refusal(status, head, { error: answer, output: kept.value })
  const taken = status === 202 && ({ accepted: true } as const)
  if (ending !== 'whole') return { ...unfinished(answer, ending, kept.value), ...taken }
  if ('flaw' in text && text.flaw === 'cut off')
    return { ...unfinished(answer, { cause: 'incomplete compression' }, null), ...taken }
  // A later step must not take the start of a reply for all of it.
  const { value, note } = isStep && 'isCut' in text && text.isCut ? TOO_LARGE : kept
  return {
    kind: 'success',
    summary: note ? `${answer}; ${note}` : answer,
    output: value,
    ...taken,
  }
}

function outputOf(body: BodyText, maxBytes: number): Output {
  if ('flaw' in body)
    return body.flaw === 'too large' ? TOO_LARGE : { value: null, note: 'its output could not be decoded' }
  if (!body.isCut) return wholeOutput(body.text)
  return { ...textOutput(body.text), note: `only its first ${maxBytes / 1024} KiB are kept, as text` }
}

/** The receiver took the request, and may have done any part of the work, so neither of these is repeated. */
function unfinished(answer: string, ending: Exclude<Ending, 'whole'>, output: unknown): Attempt {
  return 'timeoutMs' in ending
    ? { kind: 'timeout', error: `${answer} did not end within ${ending.timeoutMs / 1000} s`, output }
    : { kind: 'unknown', error: `${answer} was cut off or could not be read (${ending.cause})`, output }
}

/** A status other than 2xx decides the outcome, whatever becomes of the body. */
function refusal(status: number, head: ReplyHead, failure: { error: string; output: unknown }): Attempt {
  // The gateway gave up (524 is Cloudflare's), but the receiver behind it may still be working.
  if (status === 504 || status === 524) return { kind: 'timeout', ...failure }
  if (status === 408 || status === 429 || (status >= 500 && status < 600)) {
    return {
      kind: 'retry',
      ...failure,
      refused: true,
      retryAfterMs: parseRetryAfter(head.values('retry-after')[0]) ?? undefined,
    }
  }
  const [location] = head.values('location')
  if (status >= 400 || !location) return { kind: 'failed', ...failure }
  const detail = `Location: ${storableText(Buffer.from(location, 'latin1').toString(), MAX_LOCATION_LENGTH)}`
  return { kind: 'redirected', error: `${failure.error}; redirects are not followed`, output: failure.output, detail }
}

/** Only the error's code, since its message may quote the request. */
export function codeOf(error: Error): string {
  if (error instanceof ProxyFailed) return error.message
  return 'code' in error && error.code ? String(error.code) : error.name
}

export function outcomeOfError(origin: string, error: Error, sent: boolean): Attempt {
  if (error instanceof AddressRefused) return { kind: 'unavailable', error: error.message }
  if (error instanceof errors.InvalidArgumentError || error instanceof errors.NotSupportedError) {
    return { kind: 'invalid', error: `The request to ${origin} has an invalid method or header` }
  }
  const code = codeOf(error)
  return { kind: 'retry', error: `${sent ? 'Lost the connection to' : 'Could not connect to'} ${origin} (${code})` }
}

export function outcomeOfTimeout(origin: string, timeoutMs: number, sent: boolean): Attempt {
  const within = `within ${timeoutMs / 1000} s`
  return sent
    ? { kind: 'timeout', error: `No reply from ${origin} ${within}` }
    : { kind: 'retry', error: `Could not connect to ${origin} ${within}` }
}

function parseRetryAfter(text = ''): number | null {
  let delay = Number.NaN
  if (/^\d+(\.\d+)?$/.test(text)) delay = Math.ceil(Number(text) * 1000)
  // HTTP dates are all in GMT, though the oldest form does not say so.
  else if (/\d\d:\d\d:\d\d/.test(text)) delay = Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text) - Date.now()
  return Number.isNaN(delay) ? null : Math.min(Math.max(delay, 0), MAX_RETRY_AFTER_MS)
}
