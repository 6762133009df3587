import { inspect } from 'node:util'
import { ExactNumber, parseJson, stringifyJson } from '../../json.ts'
import type { ResultStatus } from '../generated/graphql.ts'
import type { HandlerResult } from './types.ts'

const MAX_SUMMARY_LENGTH = 10_000
const MAX_OUTPUT_BYTES = 256 * 1024
const MAX_OUTPUT_DEPTH = 32
const MAX_RETRY_AFTER_SECONDS = 86_400
// JSON takes up to six bytes for a character, so this many always fit.
const PREVIEW_LENGTH = 40_000

const STATUSES: readonly ResultStatus[] = ['SUCCESS', 'PARTIAL', 'FAILED', 'SKIPPED', 'TIMEOUT', 'UNKNOWN']

/** Fits whatever a handler returned to what the server stores, so that an odd part never costs the whole result. */
export function storableResult(result: HandlerResult): HandlerResult {
  if (!STATUSES.includes(result.status)) {
    const summary = `The handler must return { status }, with one of ${STATUSES.join(', ')}. What it returned is the output.`
    return { status: 'FAILED', summary, output: storableOutput(result) }
  }
  const { status, summary, output } = result
  return {
    status,
    summary: summary == null ? undefined : storableText(String(summary), MAX_SUMMARY_LENGTH),
    output: storableOutput(output),
    ...retryWishOf(result),
  }
}

function retryWishOf({ retryAfterSeconds, final }: HandlerResult) {
  const seconds = Math.min(Math.max(Math.ceil(Number(retryAfterSeconds ?? Number.NaN)), 0), MAX_RETRY_AFTER_SECONDS)
  return { ...(seconds >= 0 && { retryAfterSeconds: seconds }), ...(final && { final: true }) }
}

/** PostgreSQL stores neither NUL nor half of a surrogate pair. */
export function storableText(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const short = text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text
  return short.replaceAll('\0', '\uFFFD').toWellFormed()
}

function storableOutput(output: unknown): unknown {
  try {
    const json = stringifyJson(output, (_key, value) => (typeof value === 'bigint' ? String(value) : value))
    if (json === undefined) return undefined
    const value = storableJson(parseJson(json), MAX_OUTPUT_DEPTH)
    const bytes = Buffer.byteLength(stringifyJson(value))
    return bytes <= MAX_OUTPUT_BYTES ? value : preview(`It has ${bytes} bytes; the limit is ${MAX_OUTPUT_BYTES}.`, json)
  } catch {
    return preview('It cannot be written as JSON.', inspect(output, { depth: 6 }))
  }
}

function preview(truncated: string, text: string) {
  return { truncated, preview: storableText(text, PREVIEW_LENGTH) }
}

function storableJson(value: unknown, depthLeft: number): unknown {
  if (typeof value === 'string') return storableText(value)
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return value
  if (depthLeft === 0) return stringifyJson(value)
  if (Array.isArray(value)) return value.map((item) => storableJson(item, depthLeft - 1))
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [storableText(key), storableJson(item, depthLeft - 1)]),
  )
}
