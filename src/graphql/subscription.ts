import { setTimeout as sleep } from 'node:timers/promises'
import { type ExecutionResult, GraphQLError } from 'graphql'
import { RETRY_MS } from './event-source.ts'
import { LimitError } from './limits/limits.ts'
import { lengthOf } from './limits/result-length.ts'
import { type RunEvents, runShared } from './shared-results.ts'

/** How many events run together at first. It doubles while their results are light, and halves while they are heavy. */
const FIRST_BATCH = 16
const MAX_BATCH = 256
const HEAVY_BATCH_BYTES = 1024 * 1024

/** So much on its way to a subscriber is not worth accounting for. */
export const GROUP_BYTES = 8 * 1024

/** A subscription's results, in order: as many at a time as fit `GROUP_BYTES`, or a larger one alone. */
export type Groups = AsyncIterableIterator<ExecutionResult[]>

function inGroups(results: ExecutionResult[]): ExecutionResult[][] {
  const groups: ExecutionResult[][] = []
  let room = 0
  for (const result of results) {
    if (lengthOf(result) > room) {
      groups.push([])
      room = GROUP_BYTES
    }
    room -= lengthOf(result)
    groups.at(-1)?.push(result)
  }
  return groups
}

const READ_FAILURES: unknown[] = ['UNAVAILABLE', 'RATE_LIMITED', 'RESPONSE_TOO_LARGE']

const readFailure = (results: ExecutionResult[]) =>
  results.flatMap(({ errors = [] }) => errors).find(({ extensions }) => READ_FAILURES.includes(extensions.code))

/**
 * The results of the first events, as many as can be read together. An outage of the database or a lack of memory
 * must not cost the subscriber an event, so only one that is too large by itself is an error.
 */
async function runPatiently(events: object[], run: RunEvents, signal: AbortSignal): Promise<ExecutionResult[]> {
  for (let count = events.length; ; count = Math.ceil(count / 2)) {
    const results = await run(events.slice(0, count))
    const failure = readFailure(results)
    if (!failure) return results
    if (failure.extensions.code !== 'RESPONSE_TOO_LARGE') await sleep(RETRY_MS, undefined, { signal })
    else if (count === 1) throw new LimitError('RESPONSE_TOO_LARGE', failure.message)
  }
}

/**
 * The results of a subscription. Its source yields events in batches, which run together.
 * Aborting `life` ends it at once; a GraphQLError as the reason is sent first.
 */
export function resultsOf(
  source: AsyncIterable<object[]>,
  run: RunEvents,
  key: string,
  life: AbortController,
  refusal: (error: unknown) => ExecutionResult,
): Groups {
  const { signal } = life

  async function* results() {
    try {
      let size = FIRST_BATCH
      for await (const events of source) {
        for (let done = 0; done < events.length; ) {
          const batch = events.slice(done, done + size)
          let ready = await runShared(batch, key, run)
          if (readFailure(ready)) ready = await runPatiently(batch, run, signal)
          done += ready.length
          const bytes = ready.reduce((sum, result) => sum + lengthOf(result), 0)
          if (bytes > HEAVY_BATCH_BYTES || ready.length < batch.length) size = Math.ceil(ready.length / 2)
          else if (batch.length === size) size = Math.min(2 * size, MAX_BATCH)
          for (const group of bytes > GROUP_BYTES ? inGroups(ready) : [ready]) {
            signal.throwIfAborted()
            yield group
          }
        }
      }
      signal.throwIfAborted()
    } catch (error) {
      const cause = signal.aborted ? signal.reason : error
      if (!signal.aborted || cause instanceof GraphQLError) yield [refusal(cause)]
    } finally {
      life.abort()
    }
  }

  return iteratorOf(results(), () => life.abort())
}

/** A generator that is waiting would not hear of its return until the next event, so `end` is called first. */
export function iteratorOf<T>(generator: AsyncGenerator<T, void>, end: () => void): AsyncIterableIterator<T> {
  return {
    next: () => generator.next(),
    return() {
      end()
      return generator.return()
    },
    [Symbol.asyncIterator]() {
      return this
    },
  }
}
