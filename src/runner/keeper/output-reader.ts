import type { Socket } from 'node:net'
import { pause } from '../../client/backoff.ts'
import type { EnvVariable } from '../../client/index.ts'
import { credentialsOf, maskSoFar, maskWhole, secretsOf, unfinishedFrom } from '../../shipping/mask.ts'
import type { LogWriter } from '../log-files.ts'

const TAIL_LENGTH = 16_384
/** The two streams share a log, so a line waits for its end: for so long, and up to this length. */
const LINE_PATIENCE_MS = 500
const LONGEST_LINE = 64 * 1024

/** Passes one of a command's streams on to its log, and keeps the end of it for the result. */
export class OutputReader {
  readonly #closed = new AbortController()
  readonly #secrets: string[]
  /** The result is data for later steps, so only these are masked in it. The server masks the rest in the log. */
  readonly #credentials: string[]
  #held = ''
  #line = ''
  #tail = ''
  #timer?: NodeJS.Timeout

  constructor(
    private readonly pipe: Socket,
    private readonly log: LogWriter,
    env: EnvVariable[],
  ) {
    this.#secrets = secretsOf(env)
    this.#credentials = credentialsOf(env)
    pipe.setEncoding('utf8').on('data', (text: string) => {
      const { shown, held } = maskSoFar(this.#held + text.replaceAll('\0', '\uFFFD'), this.#credentials)
      this.#held = held
      this.#take(shown)
    })
    pipe.on('error', () => {}).once('close', () => this.#closed.abort())
  }

  /** Reads to the end, or for `ms` at most, and gives the tail. What comes later is thrown away. */
  async finish(ms: number): Promise<string> {
    await pause(ms, this.#closed.signal)
    this.pipe.removeAllListeners('data').resume().unref()
    this.#take(maskWhole(this.#held, this.#credentials))
    this.#logUpTo(this.#line.length)
    return this.#tail
  }

  #take(text: string): void {
    this.#tail += text
    if (this.#tail.length > TAIL_LENGTH) this.#tail = `…${this.#tail.slice(1 - TAIL_LENGTH)}`
    this.#line += text
    if (text.includes('\n')) this.#logUpTo(this.#line.lastIndexOf('\n') + 1)
    if (this.#line.length > LONGEST_LINE) this.#logUnfinished()
    else if (this.#line) this.#timer ??= setTimeout(() => this.#logUnfinished(), LINE_PATIENCE_MS)
  }

  /** The other stream must not come between the halves of a secret, or the server would not know it. */
  #logUnfinished(): void {
    this.#logUpTo(unfinishedFrom(this.#line, this.#secrets))
  }

  #logUpTo(end: number): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.log.write(this.#line.slice(0, end))
    this.#line = this.#line.slice(end)
  }
}
