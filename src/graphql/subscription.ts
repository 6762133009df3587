import { setTimeout as sleep } from 'node:timers/promises'
import { type ExecutionArgs, type ExecutionResult, GraphQLError } from 'graphql'
import type { Logger } from 'pino'
import type { Principal } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import { sha256 } from '../domain/tokens.ts'
import type { Call } from './api.ts'
import { publicError, publicResult } from './errors.ts'
import { RETRY_MS } from './event-source.ts'
import { execute } from './execute.ts'
import { lengthOf } from './limits/result-length.ts'

const wasUnavailable = ({ errors }: ExecutionResult) =>
  errors?.some(({ extensions }) => extensions.code === 'UNAVAILABLE')

/** How many events run together at first. It doubles while their results are light, and halves while they are heavy. */
const FIRST_BATCH = 16
const MAX_BATCH = 256
const HEAVY_BATCH_BYTES = 1024 * 1024

/** The results of the last moment, by event and sharing key. A slow subscriber holds events far longer than that. */
let executions: WeakMap<object, Map<string, Promise<ExecutionResult>>> | undefined

function recentExecutions() {
  if (!executions) setTimeout(() => (executions = undefined), SECOND / 2).unref()
  executions ??= new WeakMap()
  return executions
}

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

/** Subscribers with the same operation and the same rights get the same result, so it is worked out once. */
export function sharingKey({ document, operationName, variables }: Call, { id, role }: Principal): string {
  return sha256(JSON.stringify([role === 'AGENT' ? id : role, operationName, variables, document.loc?.source.body]))
}

/**
 * The results of a subscription. Its source yields events in batches, which run together so that
 * their reads share statements. Aborting `life` ends it at once; a GraphQLError as the reason is sent first.
 */
export function resultsOf(
  source: AsyncIterable<object[]>,
  args: ExecutionArgs,
  key: string,
  life: AbortController,
  log: Logger,
): Groups {
  const { signal } = life

  const run = async (event: object) => publicResult(await execute({ ...args, rootValue: event }), log)

  function resultOf(event: object): Promise<ExecutionResult> {
    const shared = recentExecutions().get(event) ?? new Map<string, Promise<ExecutionResult>>()
    const known = shared.get(key)
    if (known) return known
    const result = run(event)
    recentExecutions().set(event, shared.set(key, result))
    return result
  }

  async function* results() {
    try {
      let size = FIRST_BATCH
      for await (const events of source) {
        for (let done = 0; done < events.length; ) {
          const batch = events.slice(done, done + size)
          let ready = await Promise.all(batch.map(resultOf))
          // An outage of the database must not cost the subscriber an event.
          while (ready.some(wasUnavailable)) {
            await sleep(RETRY_MS, undefined, { signal })
            ready = await Promise.all(batch.map(run))
          }
          done += batch.length
          const bytes = ready.reduce((sum, result) => sum + lengthOf(result), 0)
          if (bytes > HEAVY_BATCH_BYTES) size = Math.ceil(size / 2)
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
      if (!signal.aborted || cause instanceof GraphQLError) yield [{ errors: [publicError(cause, log)] }]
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
