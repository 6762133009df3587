import { json } from 'node:stream/consumers'
import { ulid } from 'ulid'
import { type WebSocket, WebSocketServer } from 'ws'
import { untilCount } from '../rig/time.ts'
import { listen } from './listen.ts'

/** The limit: an event of the same size, written to each socket, with no GraphQL and nothing stored. */
export default async function openBareSockets(_settings: object) {
  const subscribers: WebSocket[] = []

  function create({ name }: { name: string }) {
    const cronJob = { id: `job_${ulid()}`, name, status: 'ACTIVE', nextFireAt: new Date().toISOString() }
    const message = JSON.stringify({
      id: '1',
      type: 'next',
      payload: { data: { cronJobChanged: { cursor: 'e1.0', cronJob } } },
    })
    for (const socket of subscribers) socket.send(message)
    return cronJob
  }

  const { server, origin } = await listen(async (request, response) => {
    const { variables } = (await json(request)) as { variables: { input?: { jobs: { name: string }[] } } }
    const answer = variables.input ? { cronJobs: variables.input.jobs.map(create) } : 'e0'
    response.end(JSON.stringify({ data: { answer } }))
  })
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.once('message', () => {
      socket.once('message', () => subscribers.push(socket)).send('{"type":"connection_ack"}')
    }),
  )
  return {
    url: () => origin,
    subscribed: (count: number) => untilCount('subscriptions began', count, async () => subscribers.length),
  }
}
