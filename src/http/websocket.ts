import type { Server } from 'node:http'
import type { Socket } from 'node:net'
import { CloseCode, handleProtocols } from 'graphql-ws'
import { type WebSocket, WebSocketServer } from 'ws'
import { SECOND } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import { tooManyBytes, weighRequest } from '../graphql/limits/json.ts'
import { anonymousLimits, KiB, LimitError, tokenLimits } from '../graphql/limits/limits.ts'
import { Lease } from '../graphql/limits/memory.ts'
import { parseJson } from '../json.ts'
import { type Connection, protocolServer } from './websocket-protocol.ts'

const MESSAGE_TOO_BIG = 1009
/** Clients reconnect after this code. */
const SERVICE_RESTART = 1012
/** A sender waits once this much is unsent, so a slow reader falls behind in the feed and not in memory. */
const HIGH_WATER_BYTES = 256 * KiB
const PING_EVERY_MS = 20 * SECOND
const CLOSE_WITHIN_MS = SECOND

/** A client that does not read its answers is not listened to until it does. */
function pauseIfBehind(socket: WebSocket, stream: Socket): void {
  if (socket.isPaused || socket.bufferedAmount <= HIGH_WATER_BYTES) return
  socket.pause()
  stream.once('drain', () => socket.resume())
}

const corked: Socket[] = []

/** Gathers what else this turn of the event loop sends to the stream into one write. */
function corkForThisTurn(stream: Socket): void {
  if (stream.writableCorked) return
  stream.cork()
  if (corked.push(stream) > 1) return
  setImmediate(() => {
    for (const stream of corked.splice(0)) stream.uncork()
  })
}

function senderFor(socket: WebSocket, stream: Socket) {
  return (data: string): Promise<void> | undefined => {
    if (socket.readyState !== socket.OPEN) return undefined
    const fits = socket.bufferedAmount + data.length <= HIGH_WATER_BYTES
    const written = fits ? void socket.send(data) : new Promise<void>((resolve) => socket.send(data, () => resolve()))
    corkForThisTurn(stream)
    if (!fits) pauseIfBehind(socket, stream)
    return written
  }
}

/** graphql-ws takes a parsed message in place of its text, and refuses text that is no JSON. */
function messageOf(text: string): string {
  try {
    const message = parseJson(text)
    return typeof message === 'string' ? text : (message as string)
  } catch {
    return text
  }
}

/** graphql-transport-ws at /graphql. */
export function serveWebSockets(server: Server, api: Api) {
  const protocol = protocolServer(api)
  const sockets = new WebSocketServer({
    noServer: true,
    path: '/graphql',
    handleProtocols,
    maxPayload: tokenLimits.bytes,
  })

  function open(socket: WebSocket, stream: Socket): void {
    const isOpen = () => socket.readyState === socket.OPEN
    const close = (code?: number, reason?: string) => socket.close(code, reason)
    const send = senderFor(socket, stream)
    const connection: Connection = { address: stream.remoteAddress, closed: new Set(), isOpen, send, close }

    /** An unparsed message has no id to answer to, so the connection ends. */
    function refuse(error: LimitError): void {
      if (!isOpen()) return
      socket.close(MESSAGE_TOO_BIG, api.refusal(error).message)
      socket.pause()
      setTimeout(() => socket.terminate(), CLOSE_WITHIN_MS).unref()
    }

    async function receive(text: string, handle: (text: string) => Promise<void>): Promise<void> {
      const limits = connection.principalId ? tokenLimits : anonymousLimits
      if (text.length > limits.bytes) throw tooManyBytes(limits)
      const lease = new Lease(api.memory, connection.principalId)
      connection.message = { lease, weight: weighRequest(text, limits) }
      // For an operation, this lasts until its last message is written.
      await handle(messageOf(text)).finally(() => lease.release())
    }

    const onMessage = (handle: (text: string) => Promise<void>) =>
      socket.on('message', (data) => {
        if (!isOpen()) return
        receive(String(data), handle).catch((err: unknown) => {
          if (err instanceof LimitError) return refuse(err)
          api.services.log.error({ err }, 'A WebSocket message could not be handled')
          socket.close(CloseCode.InternalServerError, 'Internal server error')
        })
      })
    const closed = protocol.opened({ protocol: socket.protocol, send, close, onMessage }, connection)

    // ws has one size limit for all connections, and would gather that much for a caller without a token too.
    let messageEndedAt = stream.bytesRead
    const onMessageEnd = () => {
      messageEndedAt = stream.bytesRead
    }
    socket.on('message', onMessageEnd).on('pong', onMessageEnd)
    stream.on('data', () => {
      const isTooMuch = !connection.principalId && stream.bytesRead - messageEndedAt > anonymousLimits.bytes
      if (isTooMuch) refuse(tooManyBytes(anonymousLimits))
    })
    socket.on('ping', () => pauseIfBehind(socket, stream))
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
    sockets.handleUpgrade(request, stream, head, (socket) => open(socket, stream as Socket)),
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
