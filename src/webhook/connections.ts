import { isIP, type LookupFunction, Socket } from 'node:net'
import { buildConnector, Client } from 'undici'
import type { AddressGuard } from './guard.ts'

const MAX_IDLE = 4096
const CONNECT_TIMEOUT_MS = 10_000
const LONGEST_KEEP_ALIVE_MS = 60_000

export type Connection = { origin: string; client: Client; socket: Socket | null }

/**
 * Lends each request a connection of its own. undici's Pool scans all its connections for a free one;
 * here it is one pop, and an origin costs nothing once its sockets have closed.
 */
export class Connections {
  readonly #guard: AddressGuard
  readonly #connect: buildConnector.connector
  readonly #idle = new Map<string, Connection[]>()
  readonly #all = new Set<Connection>()
  #idleCount = 0

  constructor(guard: AddressGuard) {
    this.#guard = guard
    this.#connect = buildConnector({
      lookup: guardedLookup(guard),
      autoSelectFamily: true,
      timeout: CONNECT_TIMEOUT_MS,
    })
  }

  take(origin: string): Connection {
    const connection = this.#idle.get(origin)?.at(-1)
    if (!connection) return this.#open(origin)
    this.#removeIdle(connection)
    return connection
  }

  /** For a connection whose reply was read to its end. */
  release(connection: Connection): void {
    if (this.#idleCount >= MAX_IDLE) {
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
    connection.socket?.destroy()
  }

  /** Ends every connection; a request on one of them fails. */
  async close(): Promise<void> {
    const connections = [...this.#all]
    for (const connection of connections) this.discard(connection)
    await Promise.all(connections.map(({ client }) => client.destroy()))
  }

  #open(origin: string): Connection {
    const client = new Client(origin, {
      connect: (options, callback) => {
        this.#dial(connection, options, callback).catch((error) => callback(error, null))
      },
      // The exchange has one timer for the whole try.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveMaxTimeout: LONGEST_KEEP_ALIVE_MS,
    })
    const connection: Connection = { origin, client, socket: null }
    client.on('disconnect', () => {
      if (this.#removeIdle(connection)) this.discard(connection)
    })
    this.#all.add(connection)
    return connection
  }

  async #dial(connection: Connection, options: buildConnector.Options, callback: buildConnector.Callback) {
    // A socket calls its lookup for names only.
    if (isIP(options.hostname)) await this.#guard.resolve(options.hostname)
    if (connection.client.destroyed) return
    const socket: unknown = this.#connect(options, callback)
    if (socket instanceof Socket) connection.socket = socket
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

/** The socket gets only addresses that passed the guard, so no second answer from DNS can slip in between. */
function guardedLookup(guard: AddressGuard): LookupFunction {
  return (host, _options, callback) => {
    guard.resolve(host).then(
      // With autoSelectFamily, a socket always asks for all addresses.
      (addresses) =>
        callback(
          null,
          addresses.map((address) => ({ address, family: isIP(address) })),
        ),
      (error) => callback(error, []),
    )
  }
}
