// All that relies on how graphql-ws works inside, which test/graphql/graphql-ws.test.ts guards:
// - it takes a parsed message in place of its text, so numbers keep their digits;
// - it calls `onSubscribe` before it turns to the next message, so an operation knows the message that brought it;
// - it starts, stops and completes an operation that yields nothing, so results are written here, and only once for all subscribers.
import type { DocumentNode, ExecutionArgs, ExecutionResult, GraphQLError } from 'graphql'
import { makeServer, type SubscribePayload, type WebSocket } from 'graphql-ws'
import { schema } from '../graphql/schema/index.ts'
import { type Sink, Subscription } from '../graphql/subscription.ts'
import { parseJson, stringifyJson } from '../json.ts'
import { endOnReturn } from './streaming.ts'

export interface Operation {
  document: DocumentNode
  run(): Promise<ExecutionResult | Subscription>
}

/** Readies the operation that a message asks for, or says why not. */
export type Prepare = (payload: SubscribePayload) => Promise<Operation | GraphQLError[]>

export interface Peer extends Pick<WebSocket, 'protocol' | 'close'> {
  /** Returns a promise while the client is behind. */
  send(message: string): Promise<void> | undefined
  /** False refuses the connection. */
  signIn(parameters: Record<string, unknown>): Promise<boolean>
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

function sentDirectly(
  outcome: ExecutionResult | Subscription,
  id: string,
  { send }: Peer,
): AsyncIterableIterator<never> {
  const start = `{"id":${JSON.stringify(id)},"type":"next","payload":`
  let isWanted = true
  const sink: Sink = (results) => {
    let written: Promise<void> | undefined
    for (const result of isWanted ? results : []) written = send(`${start}${textOf(result)}}`)
    return written
  }
  async function next(): Promise<IteratorResult<never>> {
    await (outcome instanceof Subscription ? outcome.sendTo(sink) : sink([outcome]))
    return { done: true, value: undefined }
  }
  return endOnReturn({ next }, () => {
    isWanted = false
    if (outcome instanceof Subscription) outcome.end()
  })
}

/** Anything but an object stays text, for graphql-ws to refuse. */
function messageOf(text: string): string {
  try {
    const message = parseJson(text)
    return typeof message === 'object' ? (message as unknown as string) : text
  } catch {
    return text
  }
}

const start = ({ contextValue }: ExecutionArgs) => (contextValue as () => Promise<AsyncIterableIterator<never>>)()

interface Session {
  peer: Peer
  /** That of the message in hand. */
  prepare: Prepare
}

const server = makeServer<Record<string, unknown>, Session>({
  // The transport has a deadline of its own, which only a valid token meets.
  connectionInitWaitTimeout: 0,
  onConnect: ({ extra, connectionParams }) => extra.peer.signIn(connectionParams ?? {}),
  async onSubscribe({ extra: { peer, prepare } }, id, payload) {
    const operation = await prepare(payload)
    if (Array.isArray(operation)) return operation
    const contextValue = async () => sentDirectly(await operation.run(), id, peer)
    return { schema, document: operation.document, operationName: payload.operationName, contextValue }
  },
  execute: start,
  subscribe: start,
})

/** Speaks graphql-transport-ws with one client. For an operation, `receive` lasts until its last message is written. */
export function serveProtocol(peer: Peer) {
  const { protocol, send, close } = peer
  const session: Session = { peer, prepare: async () => [] }
  let handle = async (_message: string) => {}
  const onMessage: WebSocket['onMessage'] = (listener) => {
    handle = listener
  }
  const onPing: WebSocket['onPing'] = (payload) => send(stringifyJson({ type: 'pong', payload: payload ?? undefined }))
  const closed = server.opened({ protocol, send, close, onMessage, onPing }, session)
  function receive(text: string, prepare: Prepare): Promise<void> {
    session.prepare = prepare
    return handle(messageOf(text))
  }
  return { receive, closed }
}
