import { isIP } from 'node:net'
import { LRUCache } from 'lru-cache'
import { createListTest, isPublicAddress, withoutBrackets } from './allow-list.ts'
import { type Lookup, shareLookups, systemLookup } from './resolver.ts'
import { BAD_URL, parseWebhookUrl } from './url.ts'

export type AddressGuard = {
  /** For creating a job: the refusal, or null. A name that does not resolve passes, as `resolve` has the last word. */
  checkUrl(url: string): Promise<string | null>
  /** For connecting: the addresses of a name or IP literal that may be reached. Throws AddressRefused if none may. */
  resolve(host: string): Promise<string[]>
  /** The same for a proxy, which may pick any address, so all must pass. Null for what is listed, and goes directly. */
  resolveForProxy(host: string): Promise<string[] | null>
}

export class AddressRefused extends Error {
  constructor(host: string, setting: string) {
    super(
      `${host} is a loopback, private or otherwise non-public address; to let webhooks reach it, add it to ${setting}`,
    )
  }
}

const CHECK_WAIT_MS = 2000

/** Keeps webhooks to public addresses, and to the hosts, addresses and CIDR ranges in `allow`, which is `setting`. */
export function createAddressGuard(
  allow: string[],
  lookup: Lookup = systemLookup,
  setting = 'CRONFIRE_WEBHOOK_ALLOW',
): AddressGuard {
  const isListed = createListTest(allow)
  const addressesOf = shareLookups(lookup)
  const verdicts = new LRUCache<string, Promise<string | null>>({
    max: 5000,
    ttl: 10_000,
    memoMethod: (host) => checkHost(host),
  })

  async function allAddresses(host: string): Promise<string[]> {
    const addresses = isIP(host) ? [host] : await addressesOf(host)
    if (addresses.length === 0) throw Object.assign(new Error(`${host} has no address`), { code: 'ENOTFOUND' })
    return addresses
  }

  async function resolve(host: string): Promise<string[]> {
    const reachable = (await allAddresses(host)).filter(
      (address) => isListed(host, address) || isPublicAddress(address),
    )
    if (reachable.length === 0) throw new AddressRefused(host, setting)
    return reachable
  }

  async function resolveForProxy(host: string): Promise<string[] | null> {
    if (isListed(host)) return null
    const addresses = await allAddresses(host)
    if (addresses.some((address) => isListed(host, address))) return null
    if (!addresses.every(isPublicAddress)) throw new AddressRefused(host, setting)
    return addresses
  }

  function checkHost(host: string): Promise<string | null> {
    return new Promise((answer) => {
      const timer = setTimeout(answer, CHECK_WAIT_MS, null)
      resolve(host)
        .then(
          () => answer(null),
          (error) => answer(error instanceof AddressRefused ? error.message : null),
        )
        .finally(() => clearTimeout(timer))
    })
  }

  async function checkUrl(text: string): Promise<string | null> {
    const url = parseWebhookUrl(text)
    return url ? verdicts.memo(withoutBrackets(url.hostname)) : BAD_URL
  }

  return { checkUrl, resolve, resolveForProxy }
}
