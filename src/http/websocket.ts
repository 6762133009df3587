import type { Server } from 'node:http'
import type { Duplex } from 'node:stream'
import { type ExecutionArgs, GraphQLError } from 'graphql'
import { CloseCode, type Context, handleProtocols, makeServer } from 'graphql-ws'
import { type WebSocket, WebSocketServer } from 'ws'
import { SECOND } from '../domain/time.ts'
import type { Api, Call } from '../graphql/api.ts'
import { schema } from '../graphql/schema/index.ts'

/** Clients reconnect after this code. */
const SERVICE_RESTART = 1012
/** A sender waits once this much is unsent, so a slow reader falls behind in the feed and not in memory. */
const HIGH_WATER_BYTES = 256 * 1024
const PING_EVERY_MS = 20 * SECOND
const CLOSE_WITHIN_MS = SECOND

interface Connection {
  closed: Set<() => void>
  isOpen(): boolean
}

function authorizationOf({ connectionParams = {} }: Context): string | undefined {
  const [, value] = Object.entries(connectionParams ?? {}).find(([key]) => key.toLowerCase() === 'authorization') ?? []
  return typeof value === 'string' ? value : undefined
}

function protocolServer(api: Api) {
  const callOf = ({ contextValue }: ExecutionArgs) => contextValue as Call
  return makeServer<Record<string, unknown>, Connection>({
    // Without a token only introspection answers, as over HTTP.
    onConnect: (context) => api.accepts(authorizationOf(context)),
    onSubscribe(context, _, { query, operationName, variables }) {
      try {
        const document = api.documents.parse(query)
        const errors = api.documents.validate(document)
        if (errors.length > 0) return errors
        const { closed, isOpen } = context.extra
        const onClose: Call['onClose'] = (listener, done) => {
          if (!isOpen()) return listener()
          closed.add(listener)
          done.addEventListener('abort', () => closed.delete(listener))
        }
        const contextValue: Call = {
          document,
          operationName,
          variables,
          authorization: authorizationOf(context),
          onClose,
        }
        return { schema, document, operationName, contextValue }
      } catch (error) {
        if (error instanceof GraphQLError) return [error]
        throw error
      }
    },
    execute: (args) => api.execute(callOf(args)),
    subscribe: (args) => api.subscribe(callOf(args)),
  })
}

/** Sends what one turn of the event loop produces in one write. */
function senderFor(socket: WebSocket, stream: Duplex) {
  return (data: string): Promise<void> | undefined => {
    if (socket.readyState !== socket.OPEN) return undefined
    if (!stream.writableCorked) {
      stream.cork()
      setImmediate(() => stream.uncork())
    }
    if (socket.bufferedAmount > HIGH_WATER_BYTES) return new Promise((resolve) => socket.send(data, () => resolve()))
    socket.send(data)
    return undefined
  }
}

/** graphql-transport-ws at /graphql. */
export function serveWebSockets(server: Server, api: Api) {
  const protocol = protocolServer(api)
  const sockets = new WebSocketServer({ noServer: true, path: '/graphql', handleProtocols })

  function open(socket: WebSocket, stream: Duplex): void {
    const connection: Connection = { closed: new Set(), isOpen: () => socket.readyState === socket.OPEN }
    const onMessage = (handle: (data: string) => Promise<void>) =>
      socket.on('message', (data) =>
        handle(String(data)).catch((err: unknown) => {
          api.services.log.error({ err }, 'A WebSocket message could not be handled')
          socket.close(CloseCode.InternalServerError, 'Internal server error')
        }),
      )
    const close = (code?: number, reason?: string) => socket.close(code, reason)
    const closed = protocol.opened(
      { protocol: socket.protocol, send: senderFor(socket, stream), close, onMessage },
      connection,
    )
    // Pings keep proxies from closing a quiet connection, and let TCP notice a vanished peer.
    // A late pong is not held against the client, which may only be slow.
    const pings = setInterval(() => socket.bufferedAmount === 0 && socket.ping(), PING_EVERY_MS)
    // ws closes the connection itself, with the code for the cause.
    socket.on('error', () => {})
    socket.once('close', (code, reason) => {
      clearInterval(pings)
      for (const listener of connection.closed) listener()
      void closed(code, String(reason))
    })
  }

  server.on('upgrade', (request, stream, head) =>
    sockets.handleUpgrade(request, stream, head, (socket) => open(socket, stream)),
  )

  const terminate = () => {
    for (const socket of sockets.clients) socket.terminate()
  }
  const drain = () => {
    sockets.close()
    for (const socket of sockets.clients) socket.close(SERVICE_RESTART, 'The server is stopping')
    setTimeout(terminate, CLOSE_WITHIN_MS).unref()
  }
  return { drain, terminate }
}
