import type { ExecutionResult } from 'graphql'
import { Repeater } from 'graphql-yoga'
import { type Cursor, formatCursor } from '../feed/cursor.ts'
import type { Subscription } from '../graphql/subscription.ts'
import { stringifyJson } from '../json.ts'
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

/** An event of the feed has a position. A row that is its own feed, as a log's chunk is, has its cursor. */
function cursorOf(event: object = {}): unknown {
  return 'position' in event ? formatCursor(event as Cursor) : Reflect.get(event, 'cursor')
}

/** Yoga writes no ids, but it writes what `stringify` gives as the last line of an event, so the id can follow that. */
function withId(result: ExecutionResult, event?: object) {
  const id = cursorOf(event)
  if (!id) return withExactStringify(result)
  return { ...result, stringify: (value: unknown) => `${stringifyJson(value)}\nid: ${id}` }
}

/** For SSE and multipart replies, where Yoga takes one result at a time, and asks for the next once it has written the last. */
export function oneByOne(subscription: Subscription, accept = ''): AsyncIterableIterator<ExecutionResult> {
  const hasIds = !/multipart\//i.test(accept)
  const results = new Repeater<ExecutionResult>(async (push, stop) => {
    await subscription.sendTo(async (results, events) => {
      for (const [index, result] of results.entries()) await push(withId(result, hasIds ? events?.[index] : undefined))
    })
    stop()
  })
  return endOnReturn(results, () => subscription.end())
}
