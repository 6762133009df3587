import { lookup } from 'node:dns/promises'
import { LRUCache } from 'lru-cache'

/** Resolves a host name to its IP addresses. */
export type Lookup = (host: string) => Promise<string[]>

const SLOW_MS = 1000

export const systemLookup: Lookup = async (host) => (await lookup(host, { all: true })).map(({ address }) => address)

/**
 * Node runs only two system lookups at a time, and cannot cancel one. So that slow names leave room for the rest,
 * callers share a name's open lookup, and names that were slow last time take turns.
 */
export function shareLookups(resolve: Lookup): Lookup {
  const open = new Map<string, Promise<string[]>>()
  const slowHosts = new LRUCache<string, true>({ max: 1000, ttl: 600_000 })
  let slowLane: Promise<unknown> = Promise.resolve()

  async function timed(host: string): Promise<string[]> {
    const started = performance.now()
    try {
      return await resolve(host)
    } finally {
      if (performance.now() - started > SLOW_MS) slowHosts.set(host, true)
      else slowHosts.delete(host)
    }
  }

  function inSlowLane(host: string): Promise<string[]> {
    const addresses = slowLane.then(() => timed(host))
    slowLane = addresses.catch(() => {})
    return addresses
  }

  return (host) => {
    let addresses = open.get(host)
    if (!addresses) {
      addresses = (slowHosts.has(host) ? inSlowLane(host) : timed(host)).finally(() => open.delete(host))
      open.set(host, addresses)
    }
    return addresses
  }
}
