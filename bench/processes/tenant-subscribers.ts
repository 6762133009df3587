import { once } from 'node:events'
import pLimit from 'p-limit'
import { WebSocket } from 'ws'
import type { Endpoint } from '../rig/api.ts'
import { untilCount } from '../rig/time.ts'

type Subscriber = Endpoint & { key: string }

/** A socket for each tenant. An error, or an event of another tenant, ends the process. */
export default async function openTenantSubscribers(_: object) {
  const query = `subscription($after: String) { cronJobChanged(after: $after) { cronJob { name tenant { key } } } }`
  let total = 0

  async function subscribe({ url, token, key }: Subscriber, after: string) {
    const socket = new WebSocket(`${url}/graphql`, 'graphql-transport-ws')
    const send = (message: object) => socket.send(JSON.stringify(message))
    await once(socket, 'open')
    send({ type: 'connection_init', payload: { authorization: `Bearer ${token}` } })
    await once(socket, 'message')
    socket.on('message', (message: Buffer) => {
      const { id, payload } = JSON.parse(String(message))
      if (id !== 'events') return
      if (payload?.data?.cronJobChanged.cronJob.tenant.key !== key) throw new Error(`${key} got ${message}`)
      total++
    })
    send({ id: 'events', type: 'subscribe', payload: { query, variables: { after } } })
    // A subscription is not acknowledged, but the query behind it is answered.
    send({ id: 'probe', type: 'subscribe', payload: { query: '{ eventCursor }' } })
    await once(socket, 'message')
  }

  return {
    add: async (subscribers: Subscriber[], after: string) =>
      void (await pLimit(50).map(subscribers, (subscriber) => subscribe(subscriber, after))),
    received: (count: number) => untilCount('events came', count, async () => total, 1),
  }
}
