import { parse } from 'graphql'
import { expect, test, vi } from 'vitest'
import { Subscription } from '../../src/graphql/subscription.ts'
import { serveProtocol } from '../../src/http/graphql-ws.ts'

async function session() {
  const sent = []
  const close = vi.fn()
  const peer = {
    protocol: 'graphql-transport-ws',
    send: (text) => void sent.push(text),
    close,
    signIn: async () => true,
  }
  const { receive, closed } = serveProtocol(peer)
  await receive('{"type":"connection_init"}', undefined)
  expect(sent.splice(0)).toEqual(['{"type":"connection_ack"}'])
  const ask = (id, query, run) =>
    receive(
      `{"id":"${id}","type":"subscribe","payload":{"query":"${query}","variables":{"n":1.10}}}`,
      async (payload) => ({
        document: parse(payload.query),
        run: async () => run(payload.variables),
      }),
    )
  return { sent, close, receive, closed, ask }
}

test('operations that arrive together keep their own message and digits, and are answered once', async () => {
  const { sent, ask } = await session()
  await Promise.all(['a', 'b'].map((id) => ask(id, '{ __typename }', ({ n }) => ({ data: { [id]: n } }))))
  for (const id of ['a', 'b']) {
    expect(sent.filter((text) => JSON.parse(text).id === id)).toEqual([
      `{"id":"${id}","type":"next","payload":{"data":{"${id}":1.10}}}`,
      `{"id":"${id}","type":"complete"}`,
    ])
  }
})

test.each(['complete', 'close'])(
  'a waiting subscription is ended by the client’s %s, and sends no more',
  async (how) => {
    const { sent, ask, receive, closed } = await session()
    const subscription = new Subscription({ lifetime: new AbortController() })
    subscription.sendTo = async (sink) => {
      sink([{ data: 'early' }])
      await new Promise((resolve) => (subscription.end = resolve))
      sink([{ data: 'late' }])
    }
    const over = ask('a', 'subscription { adminChanged }', () => subscription)
    await vi.waitUntil(() => sent.length > 0)
    await (how === 'close' ? closed(1000, '') : receive('{"id":"a","type":"complete"}'))
    await over
    expect(sent).toEqual(['{"id":"a","type":"next","payload":{"data":"early"}}'])
  },
)

test('a ping gets its payload back, and what is no message closes the connection', async () => {
  const { sent, close, receive } = await session()
  for (const text of ['{"type":"ping"}', '{"type":"ping","payload":{"at":1234567890123456789}}']) await receive(text)
  expect(sent).toEqual(['{"type":"pong"}', '{"type":"pong","payload":{"at":1234567890123456789}}'])
  const bad = ['{', '1.0', 'null', '[]', JSON.stringify('{"type":"ping"}')]
  for (const text of bad) await receive(text)
  expect(close.mock.calls.map(([code]) => code)).toEqual(bad.map(() => 4400))
})
