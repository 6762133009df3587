import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'

const REQUEST_TIMEOUT_MS = 10_000
const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 15_000
const LONGEST_BEAT_MS = 60_000
/** Once the command has ended: how long the server may stay silent, and how long if it has been failing already. */
const PATIENCE_MS = 2000
const PATIENCE_IF_AWAY_MS = 500
const NO_ANSWER = 'the server did not answer in time'

/** Sends the pings of one run, and tries each until the server takes or refuses it, or patience runs out. */
export class Pinger {
  readonly #rid = randomUUID()
  readonly #stopping = new AbortController()
  readonly #url: Promise<string>
  #beatMs = LONGEST_BEAT_MS
  #failure?: string
  #patience?: NodeJS.Timeout

  constructor(findUrl: (signal: AbortSignal) => Promise<string>) {
    this.#url = findUrl(this.#stopping.signal)
  }

  /** Rejects with the cause, which never holds the URL. */
  async send(path: string, body = '', query: Record<string, string> = {}): Promise<void> {
    const { signal } = this.#stopping
    const url = new URL(await this.#url)
    url.pathname = `${url.pathname.replace(/\/$/, '')}/${path}`
    url.search = String(new URLSearchParams({ rid: this.#rid, ...query }))
    for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(2 * waitMs, LONGEST_RETRY_MS)) {
      if (await this.#try(url, body)) return
      await sleep(waitMs, undefined, { signal }).catch(() => {})
    }
    throw new Error(this.#failure ?? NO_ANSWER)
  }

  /** Says that the run is alive until `ended` aborts, often enough for two such pings to be lost. */
  async beat(ended: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#beatMs, undefined, { signal: ended })
      await this.send('log')
    }
  }

  /** Waits for `last` as long as the server keeps answering, and then gives up all that is under way. */
  async finish(last: Promise<unknown>): Promise<void> {
    this.#patience = setTimeout(
      () => this.#stopping.abort(new Error(NO_ANSWER)),
      this.#failure ? PATIENCE_IF_AWAY_MS : PATIENCE_MS,
    )
    try {
      await last
    } finally {
      clearTimeout(this.#patience)
      this.#stopping.abort()
    }
  }

  async #try(url: URL, body: string): Promise<boolean> {
    const timeout = new AbortController()
    const timer = setTimeout(() => timeout.abort(), REQUEST_TIMEOUT_MS)
    const signal = AbortSignal.any([this.#stopping.signal, timeout.signal])
    const response = await fetch(url, { method: 'POST', body, signal })
      .then((answer) => answer.arrayBuffer().then(() => answer))
      .catch(({ cause }) => {
        this.#failure = cause?.code ? `the server is out of reach (${cause.code})` : this.#failure
      })
      .finally(() => clearTimeout(timer))
    if (!response) return false
    const { ok, status, headers } = response
    this.#failure = ok ? undefined : `the server answered ${status}${status === 404 ? ', so the URL is not known' : ''}`
    if (!ok && status !== 429 && status < 500) throw new Error(this.#failure)
    if (!ok) return false
    this.#beatMs = Math.min((1000 * Number(headers.get('cronfire-grace-seconds'))) / 3 || Infinity, LONGEST_BEAT_MS)
    this.#patience?.refresh()
    return true
  }
}
