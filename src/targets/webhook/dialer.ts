import { isIP, type LookupFunction, Socket } from 'node:net'
import { buildConnector } from 'undici'
import type { AddressGuard } from './guard.ts'
import { openTunnel, type ProxySettings, portOf, proxyFor, tunnelHostOf } from './proxy.ts'

const CONNECT_TIMEOUT_MS = 10_000

/** One attempt to connect. */
export type Dialing = {
  socket: Promise<Socket>
  /** Closes the socket, whether or not it has connected. */
  hangUp(): void
}

export type Dial = (options: buildConnector.Options) => Dialing

/** Connects to what the guard lets through, directly or by a proxy. */
export function createDialer(guard: AddressGuard, proxies: ProxySettings): Dial {
  const connect = buildConnector({ lookup: guardedLookup(guard), autoSelectFamily: true, timeout: CONNECT_TIMEOUT_MS })

  /** Null if the origin is to be reached directly. */
  async function tunnelTo(origin: URL, signal: AbortSignal): Promise<Socket | null> {
    const proxy = proxyFor(origin, proxies)
    const host = proxy && (await tunnelHostOf(origin, guard))
    signal.throwIfAborted()
    return proxy && host ? openTunnel(proxy, `${host}:${portOf(origin)}`, CONNECT_TIMEOUT_MS, signal) : null
  }

  return (options) => {
    const tunnelling = proxies.httpProxy || proxies.httpsProxy ? new AbortController() : null
    let opened: unknown
    let isHungUp = false

    async function open(): Promise<Socket> {
      const tunnel = tunnelling && (await tunnelTo(new URL(`${options.protocol}//${options.host}`), tunnelling.signal))
      if (tunnel && options.protocol === 'http:') return tunnel
      // A socket calls its lookup for names only.
      if (!tunnel && isIP(options.hostname)) await guard.resolve(options.hostname)
      if (isHungUp) throw new Error('Hung up')
      return new Promise((resolve, reject) => {
        opened = connect(tunnel ? { ...options, httpSocket: tunnel } : options, (error, socket) =>
          socket ? resolve(socket) : reject(error),
        )
      })
    }

    function hangUp(): void {
      isHungUp = true
      if (opened instanceof Socket) opened.destroy()
      tunnelling?.abort()
    }

    return { socket: open(), hangUp }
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
