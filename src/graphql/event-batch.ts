import { setTimeout as sleep } from 'node:timers/promises'
import type { ExecutionResult } from 'graphql'
import { RETRY_MS } from './event-source.ts'
import { LimitError } from './limits/limits.ts'
import { lengthOf } from './limits/result-length.ts'

/** Gives a result for each event, in order. */
export type RunEvents = (events: object[]) => Promise<ExecutionResult[]>

/** So much on its way to a subscriber is not worth accounting for. */
export const GROUP_BYTES = 8 * 1024

/** What is handed to a transport at once: as many results as fit `GROUP_BYTES`, or a larger one alone. */
export interface Group {
  results: ExecutionResult[]
  /** The event of each result. */
  events: object[]
  bytes: number
}

export interface Batch {
  groups: Group[]
  /** How many events it covers. */
  count: number
  bytes: number
}

/** An event outlives a job that is deleted, and is then passed over. */
const isOfDeleted = ({ data, errors }: ExecutionResult) => !data && errors?.[0]?.extensions.code === 'NOT_FOUND'

function batchOf(events: object[], results: ExecutionResult[]): Batch {
  const groups: Group[] = []
  for (const [index, event] of events.entries()) {
    const result = results[index]
    if (!result || isOfDeleted(result)) continue
    const [last, bytes] = [groups.at(-1), lengthOf(result)]
    if (!last || last.bytes + bytes > GROUP_BYTES) groups.push({ results: [result], events: [event], bytes })
    else {
      last.results.push(result)
      last.events.push(event)
      last.bytes += bytes
    }
  }
  return { groups, count: results.length, bytes: groups.reduce((sum, { bytes }) => sum + bytes, 0) }
}

const READ_FAILURES: unknown[] = ['UNAVAILABLE', 'RATE_LIMITED', 'RESPONSE_TOO_LARGE']

const readFailure = (results: ExecutionResult[]) =>
  results.flatMap(({ errors = [] }) => errors).find(({ extensions }) => READ_FAILURES.includes(extensions.code))

/** Null if something could not be read. */
export async function tryBatch(events: object[], run: RunEvents): Promise<Batch | null> {
  const results = await run(events)
  return readFailure(results) ? null : batchOf(events, results)
}

/**
 * The first events, as many as can be read together. An outage of the database or a lack of memory must not cost the
 * subscriber an event, so only one that is too large by itself is an error.
 */
export async function retryBatch(events: object[], run: RunEvents, signal: AbortSignal): Promise<Batch> {
  for (let count = events.length; ; ) {
    count = Math.ceil(count / 2)
    const results = await run(events.slice(0, count))
    const failure = readFailure(results)
    if (!failure) return batchOf(events, results)
    if (failure.extensions.code !== 'RESPONSE_TOO_LARGE') await sleep(RETRY_MS, undefined, { signal })
    else if (count === 1) throw new LimitError('RESPONSE_TOO_LARGE', failure.message)
  }
}
