import type { ExecutionResult } from 'graphql'
import { jsonLength } from './json.ts'
import { MAX_RESPONSE_BYTES } from './limits.ts'

/** Subscribers share results, so each is measured once. */
const lengths = new WeakMap<ExecutionResult, number>()

/** About the length of a result as JSON, counted no further than the limit of a response. */
export function lengthOf(result: ExecutionResult): number {
  const known = lengths.get(result)
  if (known !== undefined) return known
  const length = jsonLength(result.data, MAX_RESPONSE_BYTES)
  lengths.set(result, length)
  return length
}
