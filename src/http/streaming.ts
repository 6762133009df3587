import type { ExecutionResult } from 'graphql'
import { Repeater } from 'graphql-yoga'
import type { Subscription } from '../graphql/subscription.ts'
import { stringifyJson } from '../json.ts'
import { writingDigits } from './digits.ts'

/** An iterator that is waiting, or has not begun, would not pass on its return, so `end` is called first. */
function ending<T>(iterator: AsyncIterator<T>, end: () => void): AsyncIterableIterator<T> {
  return {
    next: () => iterator.next(),
    async return() {
      end()
      return (await iterator.return?.()) ?? { done: true, value: undefined }
    },
    [Symbol.asyncIterator]() {
      return this
    },
  }
}

/** For SSE, where Yoga takes one result at a time, and asks for the next once it has written the last. */
export function oneByOne(subscription: Subscription): AsyncIterableIterator<ExecutionResult> {
  const results = new Repeater<ExecutionResult>(async (push, stop) => {
    await subscription.sendTo(async (results) => {
      for (const result of results) await push(writingDigits(result))
    })
    stop()
  })
  return ending(results, () => subscription.end())
}

/** Subscribers share results, so each is turned into text once. */
const texts = new WeakMap<ExecutionResult, string>()

function textOf(result: ExecutionResult): string {
  const known = texts.get(result)
  if (known) return known
  const text = stringifyJson(result)
  texts.set(result, text)
  return text
}

/**
 * For WebSockets. graphql-ws would serialise each result again for each subscriber, and round its numbers, so this
 * sends the `next` messages itself and yields nothing. graphql-ws still starts, stops and completes the operation.
 */
export function sentDirectly(
  subscription: Pick<Subscription, 'sendTo' | 'end'>,
  id: string,
  send: (message: string) => Promise<void> | undefined,
): AsyncIterableIterator<never> {
  const start = `{"id":${JSON.stringify(id)},"type":"next","payload":`
  let isWanted = true
  async function next(): Promise<IteratorResult<never>> {
    await subscription.sendTo((results) => {
      let written: Promise<void> | undefined
      for (const result of isWanted ? results : []) written = send(`${start}${textOf(result)}}`)
      return written
    })
    return { done: true, value: undefined }
  }
  return ending({ next }, () => {
    isWanted = false
    subscription.end()
  })
}
