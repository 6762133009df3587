import type { ExecutionResult } from 'graphql'
import type { Principal } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import { sha256 } from '../domain/tokens.ts'
import type { Call } from './api.ts'

/** Gives a result for each event, in order. */
export type RunEvents = (events: object[]) => Promise<ExecutionResult[]>

/** Subscribers with the same operation and the same rights get the same result, so it is worked out once. */
export function sharingKey({ document, operationName, variables }: Call, { id, role }: Principal): string {
  return sha256(JSON.stringify([role === 'AGENT' ? id : role, operationName, variables, document.loc?.source.body]))
}

type Results = WeakMap<object, Promise<ExecutionResult>>

/** The results of the last moment, by sharing key and event. A slow subscriber holds events far longer than that. */
const recent = new Map<string, Results>()

function recentResults(key: string): Results {
  if (recent.size === 0) setTimeout(() => recent.clear(), SECOND / 2).unref()
  const results = recent.get(key) ?? new WeakMap()
  recent.set(key, results)
  return results
}

/** Runs only the events that no subscriber with this key has just run. */
export function runShared(events: object[], key: string, run: RunEvents): Promise<ExecutionResult[]> {
  const known = recentResults(key)
  const fresh = events.filter((event) => !known.has(event))
  if (fresh.length > 0) {
    const running = run(fresh)
    fresh.forEach((event, index) => {
      const result = running.then((results) => results[index] as ExecutionResult)
      known.set(event, result)
    })
  }
  return Promise.all(events.map((event) => known.get(event) as Promise<ExecutionResult>))
}
