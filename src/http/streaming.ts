import type { ExecutionResult } from 'graphql'
import { Repeater } from 'graphql-yoga'
import type { Subscription } from '../graphql/subscription.ts'
import { withExactStringify } from './digits.ts'

/** An iterator that is waiting, or has not begun, would not pass on its return, so `end` is called first. */
export function endOnReturn<T>(iterator: AsyncIterator<T>, end: () => void): AsyncIterableIterator<T> {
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
      for (const result of results) await push(withExactStringify(result))
    })
    stop()
  })
  return endOnReturn(results, () => subscription.end())
}
