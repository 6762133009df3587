import { once } from 'node:events'
import pLimit from 'p-limit'
import { WebSocket } from 'ws'
import type { Endpoint } from '../rig/api.ts'
import { range } from '../rig/numbers.ts'
import { untilCount } from '../rig/time.ts'

interface Settings extends Endpoint {
  count: number
  query: string
  /** Only events with this text in them are counted. */
  marker: string
}

/** Speaks graphql-transport-ws without parsing events, so that the server is what gets measured. */
export default async function openSubscribers({ url, token, count, query, marker }: Settings) {
  let total = 0
  let lastAt = 0

  async function subscribe() {
    const socket = new WebSocket(`${url}/graphql`, 'graphql-transport-ws')
    await once(socket, 'open')
    socket.send(JSON.stringify({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } }))
    await once(socket, 'message')
    socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }))
    const subscriber = { events: 0 }
    socket.on('message', (message: Buffer) => {
      if (message.includes('"error')) throw new Error(`A subscriber got ${message}`)
      if (!message.includes(marker)) return
      subscriber.events++
      lastAt = Date.now()
      total++
    })
    return subscriber
  }
  const subscribers = await pLimit(50).map(range(count), subscribe)

  return {
    /** Waits until every subscriber has had exactly `each` events, and returns when the last one came. */
    async received(each: number) {
      await untilCount('events came', each * count, async () => total, 1)
      const odd = subscribers.find(({ events }) => events !== each)
      if (odd) throw new Error(`A subscriber got ${odd.events} events, where ${each} were due`)
      return lastAt
    },
  }
}
