import type { ExecutionResult } from 'graphql'
import { type Groups, iteratorOf } from '../graphql/subscription.ts'

/** For SSE, where Yoga takes one result at a time. */
export function oneByOne(groups: Groups): AsyncIterableIterator<ExecutionResult> {
  async function* results() {
    for await (const group of groups) yield* group
  }
  return iteratorOf(results(), () => void groups.return?.())
}

/** Subscribers share results, so each is turned into text once. */
const texts = new WeakMap<ExecutionResult, string>()

function textOf(result: ExecutionResult): string {
  const known = texts.get(result)
  if (known) return known
  const text = JSON.stringify(result)
  texts.set(result, text)
  return text
}

/**
 * For WebSockets. graphql-ws would serialise each result again for each subscriber, so this sends the
 * `next` messages itself and yields nothing. graphql-ws still starts, stops and completes the operation.
 */
export function sentDirectly(
  groups: Groups,
  id: string,
  send: (message: string) => Promise<void> | undefined,
): AsyncIterableIterator<never> {
  const start = `{"id":${JSON.stringify(id)},"type":"next","payload":`
  let isWanted = true
  // biome-ignore lint/correctness/useYield: only its end is of interest
  async function* sendAll() {
    for await (const group of groups) {
      let written: Promise<void> | undefined
      for (const result of isWanted ? group : []) written = send(`${start}${textOf(result)}}`)
      if (written) await written
    }
  }
  return iteratorOf(sendAll(), () => {
    isWanted = false
    void groups.return?.()
  })
}
