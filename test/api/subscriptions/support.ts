import { onTestFinished } from 'vitest'
import { until } from '../../support/api.ts'

export const FIRE_EVENTS = `subscription($after: String, $filter: FireEventFilter) {
  fireStatusChanged(after: $after, filter: $filter) { cursor from to resultStatus fire { id cronJob { name } } }
}`

/** The subscription's events, once there are at least `count`. */
export const received = (subscription, count) => until(() => subscription.events.length >= count && subscription.events)

/** Like the API's `subscribe`, over server-sent events. */
export async function subscribeOverSse(url, token, query, variables = {}) {
  const closing = new AbortController()
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: {
      accept: 'text/event-stream',
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify({ query, variables }),
    signal: closing.signal,
  })
  const subscription = { events: [], errors: [], ended: false, close: () => closing.abort() }
  async function read() {
    let unfinished = ''
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (unfinished + text).split('\n')
      unfinished = lines.pop()
      for (const line of lines.filter((line) => line.startsWith('data: {'))) {
        const { data, errors = [] } = JSON.parse(line.slice('data: '.length))
        if (data) subscription.events.push(Object.values(data)[0])
        subscription.errors.push(...errors)
      }
    }
  }
  void Promise.allSettled([read()]).then(() => (subscription.ended = true))
  onTestFinished(subscription.close)
  return subscription
}
