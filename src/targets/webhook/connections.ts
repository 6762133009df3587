// All that relies on how undici reads a socket and ends a connection. test/webhook/replies.test.ts and
// connection.test.ts guard this.
import type { Socket } from 'node:net'
import { Client } from 'undici'
import type { Dial, Dialing } from './dialer.ts'
import type { ReplyFilter } from './reply-filter.ts'

const MAX_IDLE = 4096
const LONGEST_KEEP_ALIVE_MS = 60_000

export type Connection = {
  origin: string
  client: Client
  isReusable: boolean
  dialing: Dialing | null
  socket: Socket | null
  /** Of the reply that is awaited. */
  filter: ReplyFilter | null
}

/**
 * Lends each request a connection of its own. undici's Pool scans all its connections for a free one;
 * here it is one pop, and an origin costs nothing once its sockets have closed.
 */
export class Connections {
  readonly #dial: Dial
  readonly #idle = new Map<string, Connection[]>()
  readonly #all = new Set<Connection>()
  #idleCount = 0

  constructor(dial: Dial) {
    this.#dial = dial
  }

  take(origin: string): Connection {
    const connection = this.#idle.get(origin)?.at(-1)
    if (!connection) return this.#open(origin, true)
    this.#removeIdle(connection)
    return connection
  }

  /** A new connection, for one request. If it were kept, a run of such requests would pile up idle ones. */
  takeFresh(origin: string): Connection {
    return this.#open(origin, false)
  }

  /** For a connection whose reply was read to its end. */
  release(connection: Connection): void {
    if (!connection.isReusable || this.#idleCount >= MAX_IDLE) {
      this.discard(connection)
      return
    }
    const stack = this.#idle.get(connection.origin)
    if (stack) stack.push(connection)
    else this.#idle.set(connection.origin, [connection])
    this.#idleCount++
  }

  discard(connection: Connection): void {
    if (!this.#all.delete(connection)) return
    connection.client.destroy(() => {})
    // The client knows nothing of a socket that is still connecting.
    connection.dialing?.hangUp()
  }

  /** Ends every connection; a request on one of them fails. */
  async close(): Promise<void> {
    const connections = [...this.#all]
    for (const connection of connections) this.discard(connection)
    await Promise.all(connections.map(({ client }) => client.destroy()))
  }

  #open(origin: string, isReusable: boolean): Connection {
    const client = new Client(origin, {
      connect: (options, callback) => {
        connection.dialing = this.#dial(options)
        connection.dialing.socket.then(
          (socket) => {
            connection.socket = socket
            filterReplies(connection, socket)
            callback(null, socket)
          },
          (error) => callback(error, null),
        )
      },
      // The exchange has one timer for the whole try.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: LONGEST_KEEP_ALIVE_MS,
    })
    const connection: Connection = { origin, client, isReusable, dialing: null, socket: null, filter: null }
    client.on('disconnect', () => {
      if (this.#removeIdle(connection)) this.discard(connection)
    })
    this.#all.add(connection)
    return connection
  }

  #removeIdle(connection: Connection): boolean {
    const stack = this.#idle.get(connection.origin) ?? []
    const index = stack.lastIndexOf(connection)
    if (index < 0) return false
    if (stack.length === 1) this.#idle.delete(connection.origin)
    else stack.splice(index, 1)
    this.#idleCount--
    return true
  }
}

/** Passes what arrives on the socket through the connection's `filter`, before undici can read it. */
function filterReplies(connection: Connection, socket: Socket): void {
  const push = socket.push.bind(socket)
  socket.push = (chunk: Buffer | null) => {
    if (!chunk || !connection.filter) return push(chunk)
    try {
      return push(connection.filter.read(chunk))
    } catch (error) {
      socket.destroy(error as Error)
      return false
    }
  }
}
