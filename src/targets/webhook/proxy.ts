import { request as httpRequest } from 'node:http'
import { request as httpsRequest } from 'node:https'
import { isIP, isIPv4, isIPv6, type Socket } from 'node:net'
import { addAbortSignal } from 'node:stream'
import ipaddr from 'ipaddr.js'
import { isInRange, parseRange, withoutBrackets, withoutFinalDot } from './allow-list.ts'
import { type AddressGuard, AddressRefused } from './guard.ts'
import { parseWebhookUrl, type WebhookUrl } from './url.ts'

export type ProxySettings = { httpProxy?: string | undefined; httpsProxy?: string | undefined; noProxy: string[] }

/** Its message names no credentials. */
export class ProxyFailed extends Error {}

const LOCAL_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|intranet|corp|home|lan|svc|arpa)$/

export const portOf = ({ port, protocol }: URL): string => port || (protocol === 'https:' ? '443' : '80')

/** The proxy that the settings give for an origin, if any. */
export function proxyFor(origin: URL, { httpProxy, httpsProxy, noProxy }: ProxySettings): WebhookUrl | null {
  const proxy = origin.protocol === 'https:' ? httpsProxy : httpProxy
  return proxy && !noProxy.some((entry) => exempts(entry, origin)) ? parseWebhookUrl(proxy) : null
}

/** Other programs read NO_PROXY too, so an entry that makes no sense here just matches nothing. */
function exempts(entry: string, origin: URL): boolean {
  if (entry === '*') return true
  const [, pattern = entry, port] = (!isIPv6(entry) && /^(.+):(\d+)$/.exec(entry)) || []
  if (port && port !== portOf(origin)) return false
  const host = withoutFinalDot(withoutBrackets(origin.hostname))
  if (!isIP(host)) return `.${host}`.endsWith(`.${withoutFinalDot(pattern.toLowerCase().replace(/^\*?\./, ''))}`)
  const range = parseRange(pattern)
  return range !== null && isInRange(ipaddr.process(host), range)
}

/**
 * The host to ask the proxy for, or null to go directly. The proxy might look a name up differently from the guard,
 * so plain HTTP asks for the address that passed. HTTPS can ask by name, as proxies' own rules expect, since nothing
 * is sent to a server that lacks the name's certificate.
 */
export async function tunnelHostOf({ protocol, hostname }: URL, guard: AddressGuard): Promise<string | null> {
  const isTls = protocol === 'https:'
  const host = withoutBrackets(hostname)
  try {
    const addresses = await guard.resolveForProxy(host)
    if (!addresses) return null
    return isTls ? hostname : (addresses.find(isIPv4) ?? `[${addresses[0]}]`)
  } catch (error) {
    if (error instanceof AddressRefused) throw error
    // On many networks only the proxy can look up outside names.
    if (isTls && !LOCAL_NAME.test(withoutFinalDot(host))) return hostname
    throw new ProxyFailed('its name does not resolve here, and only public https:// names are left to the proxy')
  }
}

/** Asks the proxy for a connection to `authority`, a host and port. `signal` ends it, also once it is made. */
export function openTunnel(
  proxy: WebhookUrl,
  authority: string,
  timeout: number,
  signal: AbortSignal,
): Promise<Socket> {
  const request = proxy.origin.startsWith('https:') ? httpsRequest : httpRequest
  const proxyHost = withoutBrackets(proxy.hostname)
  const headers = { host: authority, ...(proxy.authorization && { 'proxy-authorization': proxy.authorization }) }
  // Without a servername, Node would check the proxy's certificate against the Host header.
  const servername = isIP(proxyHost) ? '' : proxyHost
  return new Promise((resolve, reject) => {
    request(proxy.origin, { method: 'CONNECT', path: authority, headers, servername, agent: false, signal, timeout })
      .on('timeout', () => reject(new ProxyFailed('the proxy did not answer')))
      .on('connect', ({ statusCode = 0 }, socket) => {
        addAbortSignal(signal, socket.setTimeout(0).setNoDelay().setKeepAlive(true, 60_000)).on('error', () => {})
        if (statusCode >= 200 && statusCode < 300) return resolve(socket)
        socket.destroy()
        reject(new ProxyFailed(`the proxy answered HTTP ${statusCode}`))
      })
      .on('error', ({ code }: NodeJS.ErrnoException) => reject(new ProxyFailed(`the proxy gave no tunnel: ${code}`)))
      .end()
  })
}
