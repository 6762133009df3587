import { unescape as percentDecode } from 'node:querystring'
import { LRUCache } from 'lru-cache'

export type WebhookUrl = { origin: string; hostname: string; path: string; authorization: string | null }

export const BAD_URL = 'The URL must be a full http:// or https:// address'

const urls = new LRUCache<string, WebhookUrl>({
  max: 20_000,
  maxSize: 4_000_000,
  sizeCalculation: (_, text) => text.length,
})

/** Null unless the text is an HTTP or HTTPS URL. Credentials in it become Basic authorization. */
export function parseWebhookUrl(text: string): WebhookUrl | null {
  const known = urls.get(text)
  if (known) return known
  const parsed = URL.parse(text)
  if (!parsed) return null
  const { protocol, origin, hostname, pathname, search, username, password } = parsed
  if (protocol !== 'http:' && protocol !== 'https:') return null
  const credentials = `${percentDecode(username)}:${percentDecode(password)}`
  const authorization = username || password ? `Basic ${Buffer.from(credentials).toString('base64')}` : null
  const url = { origin, hostname, path: pathname + search, authorization }
  urls.set(text, url)
  return url
}
