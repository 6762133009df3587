import type { IncomingMessage, Server } from 'node:http'
import type { Socket } from 'node:net'
import { CloseCode, handleProtocols } from 'graphql-ws'
import { type WebSocket, WebSocketServer } from 'ws'
import { SECOND } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import { tooManyBytes, weighRequest } from '../graphql/limits/json.ts'
import { anonymousLimits, KiB, LimitError, tokenLimits } from '../graphql/limits/limits.ts'
import { Reservation } from '../graphql/limits/memory.ts'
import { serveProtocol } from './graphql-ws.ts'
import { SocketCaller } from './websocket-caller.ts'

const MESSAGE_TOO_BIG = 1009
/** Clients reconnect after this code. */
const SERVICE_RESTART = 1012
/** A sender waits once this much is unsent, so a slow reader falls behind in the feed and not in memory. */
const HIGH_WATER_BYTES = 256 * KiB
const PING_EVERY_MS = 20 * SECOND
const SIGN_IN_WITHIN_MS = 10 * SECOND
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

/**
 * ws has one size limit for all connections, and would gather that much for a caller without a token too. Every byte
 * counts until a finished message accounts for it, since a fragment keeps alive the pings and pongs read with it.
 */
function watchUnfinished(socket: WebSocket, stream: Socket, caller: SocketCaller, onTooMuch: () => void): void {
  let unfinished = 0
  socket.on('message', (data: Buffer) => {
    unfinished -= data.length
  })
  stream.on('data', (chunk) => {
    unfinished = caller.account ? 0 : unfinished + chunk.length
    if (unfinished > anonymousLimits.bytes) onTooMuch()
  })
}

function open(api: Api, socket: WebSocket, request: IncomingMessage): void {
  const stream = request.socket
  const isOpen = () => socket.readyState === socket.OPEN
  const close = (code?: number, reason?: string) => socket.close(code, reason)
  const caller = new SocketCaller(api, request, { isOpen, close })
  const signIn = (parameters: Record<string, unknown>) => caller.signIn(parameters)
  const protocol = serveProtocol({ protocol: socket.protocol, send: senderFor(socket, stream), close, signIn })

  /** Closes without waiting for the client to agree, and reads no more from it. */
  function dismiss(code: number, reason: string): void {
    socket.close(code, reason)
    socket.pause()
    setTimeout(() => socket.terminate(), CLOSE_WITHIN_MS).unref()
  }
  /** An unparsed message has no id to answer to, so the connection ends. */
  const refuse = (error: LimitError) => dismiss(MESSAGE_TOO_BIG, api.refusal(error).message)

  async function receive(text: string): Promise<void> {
    const { limits, account } = caller
    if (text.length > limits.bytes) throw tooManyBytes(limits)
    const weight = weighRequest(text, limits)
    const reservation = new Reservation(api.memory, account)
    await protocol
      .receive(text, (payload) => caller.prepare(payload, reservation, weight))
      .finally(() => reservation.release())
  }

  socket.on('message', (data) => {
    if (!isOpen()) return
    receive(String(data)).catch((err: unknown) => {
      if (err instanceof LimitError) return refuse(err)
      api.services.log.error({ err }, 'A WebSocket message could not be handled')
      socket.close(CloseCode.InternalServerError, 'Internal server error')
    })
  })
  watchUnfinished(socket, stream, caller, () => refuse(tooManyBytes(anonymousLimits)))
  socket.on('ping', () => pauseIfBehind(socket, stream))
  // Pings keep proxies from closing a quiet connection, and let TCP notice a vanished peer.
  // A late pong is not held against the client, which may only be slow.
  const pings = setInterval(() => socket.bufferedAmount === 0 && socket.ping(), PING_EVERY_MS)
  const tokenChecks = setInterval(() => {
    if (caller.account || caller.isSigningIn) return
    dismiss(CloseCode.ConnectionInitialisationTimeout, 'No valid token came in time')
  }, SIGN_IN_WITHIN_MS)
  // ws closes the connection itself, with the code for the cause.
  socket.on('error', () => {})
  socket.once('close', (code, reason) => {
    clearInterval(pings)
    clearInterval(tokenChecks)
    caller.leave()
    void protocol.closed(code, String(reason))
  })
}

/** graphql-transport-ws at /graphql. */
export function serveWebSockets(server: Server, api: Api) {
  const sockets = new WebSocketServer({
    noServer: true,
    path: '/graphql',
    handleProtocols,
    maxPayload: tokenLimits.bytes,
  })
  server.on('upgrade', (request, stream, head) =>
    sockets.handleUpgrade(request, stream, head, (socket) => open(api, socket, request)),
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
