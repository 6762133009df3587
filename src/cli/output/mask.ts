const MASK = '***'

/** What follows a scheme, up to the end of the word or of the quoted string that it stands in. */
const AFTER_SCHEME = /(?<=:\/\/)(?:[^\s"\\]|\\\S)+/g
/** A password may hold any sign, even a slash; after the colon of a port, an @ belongs to the path. */
const CREDENTIALS = /^(?:[^/?#:[]*:(?!\d+[/?#]).*|[^/?#]*)@/
/** Punctuation at the very end belongs to the sentence or command around the URL. */
const PARAMETERS = /([?#].*?)([').,;:]{0,4})$/
/** Of a URL in a command line that has no scheme, or that a blank interrupts, as in `$(date +%F)`. */
const LOOSE_PARAMETER = /(?<=[^\s&])([?&][\w.%[\]-]+=)(?!\*{3})[^\s"'&]+/g
const PING_TOKEN = /(?<=\/ping\/)[\da-f]{8}-[\da-f-]{27}/gi

function maskParameter(parameter: string): string {
  return parameter.replace(/^([\w.%[\]-]+=(?!=|$))?.*/, `$1${MASK}`)
}

/** Text in which no URL shows its user, its password, the values in its query and fragment, or a monitor's secret. */
export function maskUrls(text: string): string {
  const masked = text.replace(AFTER_SCHEME, (rest) =>
    rest
      .split('://')
      .map((part) => part.replace(CREDENTIALS, `${MASK}@`))
      .join('://')
      .replace(PARAMETERS, (_, parameters, end) => parameters.replace(/(?<=^[?#]|&)[^&]+/g, maskParameter) + end),
  )
  return masked.replace(LOOSE_PARAMETER, `$1${MASK}`).replace(PING_TOKEN, MASK)
}

/** For a text that is one URL, which no blank or quote ends. */
export const maskUrl = (url: string): string => maskUrls(url.trim().replace(/[\s"\\]/g, encodeURIComponent))

/** A JSON replacer that masks the URLs in a job's target. */
export function maskAddresses(this: object, key: string, value: unknown): unknown {
  const type = Reflect.get(this, '__typename')
  if (typeof value !== 'string') return value
  if ((type === 'WebhookTarget' && key === 'url') || (type === 'PingTarget' && key === 'pingUrl')) return maskUrl(value)
  return type === 'CommandTarget' && key === 'command' ? maskUrls(value) : value
}
