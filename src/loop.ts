import type { Logger } from 'pino'

const FIRST_RETRY_MS = 100
/** One line a minute is enough for an outage. */
const LOG_EVERY_MS = 60_000

/** Runs `step` again and again, never twice at once. It returns how long to sleep, and a failure only delays it. */
export class Loop {
  readonly #stopping = new AbortController()
  #done?: Promise<void>
  #woken = false
  #endSleep?: () => void
  #failures = 0
  #loggedAt = 0

  constructor(
    private readonly name: string,
    private readonly log: Logger,
    private readonly step: (stopping: AbortSignal) => Promise<number>,
    private readonly longestRetryMs = 2000,
  ) {}

  get healthy(): boolean {
    return this.#failures === 0
  }

  start(): void {
    this.#done ??= this.#run()
  }

  /** Ends the sleep, or the next one if a step is under way. */
  readonly wake = (): void => {
    this.#woken = true
    if (this.healthy) this.#endSleep?.()
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    this.#endSleep?.()
    await this.#done
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping
    while (!signal.aborted) {
      this.#woken = false
      const sleepMs = await this.#attempt(signal)
      if (signal.aborted || sleepMs <= 0 || (this.#woken && this.healthy)) continue
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, sleepMs)
        this.#endSleep = () => {
          clearTimeout(timer)
          resolve()
        }
      })
    }
  }

  async #attempt(signal: AbortSignal): Promise<number> {
    try {
      const sleepMs = await this.step(signal)
      if (!this.healthy) this.log.info({ loop: this.name }, 'A background loop has recovered')
      this.#failures = 0
      return sleepMs
    } catch (err) {
      if (this.healthy || performance.now() - this.#loggedAt > LOG_EVERY_MS) {
        this.log.error({ err, loop: this.name }, 'A background loop failed, and will retry')
        this.#loggedAt = performance.now()
      }
      return Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, this.longestRetryMs)
    }
  }
}
