import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { sleep, waitFor } from '../wait.ts'

const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))
const RESTART_DELAY_MS = 300
const TAIL_LENGTH = 2000

const outsideSettings = Object.entries(process.env).filter(([name]) => !/^CRONFIRE_|_PROXY$/i.test(name))

/** A `cronfire serve` process that is started again whenever it ends, as a service manager would. */
export class ServerNode {
  /** Set while it serves. */
  url: string | null = null
  frozen = false
  /** Whether it has a reason to end. Any other end of a serving node is kept in `deaths`. */
  mayEnd = false
  readonly deaths: string[] = []
  onOutput: (text: string) => void = () => {}
  #child?: ChildProcess
  #ended: Promise<unknown> = Promise.resolve()
  #wanted = false
  #supervised?: Promise<void>

  constructor(
    readonly name: string,
    private readonly logFile: string,
    private readonly env: Record<string, string>,
  ) {}

  get pid(): number | undefined {
    return this.#child?.pid
  }

  start(): void {
    this.#wanted = true
    this.#supervised = this.#supervise()
  }

  /** Ends the process, which then starts again. */
  async end(signal: NodeJS.Signals): Promise<void> {
    this.mayEnd = true
    this.#child?.kill(signal)
    await this.#ended
    this.mayEnd = false
  }

  /** Ends the process for good, or until `start`. */
  async stop(signal: NodeJS.Signals): Promise<void> {
    this.#wanted = false
    await this.end(signal)
    await this.#supervised
  }

  freeze(frozen: boolean): void {
    this.frozen = frozen
    this.#child?.kill(frozen ? 'SIGSTOP' : 'SIGCONT')
  }

  ready(): Promise<void> {
    const answers = () =>
      fetch(`${this.url}/readyz`).then(
        async (reply) => (await reply.text()) && reply.ok,
        () => false,
      )
    return waitFor(`${this.name} to be ready; see ${this.logFile}`, () => this.url && answers(), 50)
  }

  async #supervise(): Promise<void> {
    while (this.#wanted) {
      const running = this.#runOnce()
      this.#ended = running
      if (!(await running) && this.#wanted) await sleep(RESTART_DELAY_MS)
    }
  }

  /** Returns whether it got as far as serving. */
  async #runOnce(): Promise<boolean> {
    const env = { ...Object.fromEntries(outsideSettings), CRONFIRE_PORT: '0', ...this.env }
    const child = spawn(process.execPath, [BIN, 'serve'], { env, stdio: ['ignore', 'pipe', 'pipe'] })
    const kill = () => child.kill('SIGKILL')
    process.once('exit', kill)
    this.#child = child
    let tail = ''
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      this.url ??= /http:\/\/\S+/.exec(text)?.[0] ?? null
    })
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-TAIL_LENGTH)
      appendFileSync(this.logFile, text)
      this.onOutput(text)
    })
    const [code, signal] = await once(child, 'close')
    process.off('exit', kill)
    const served = this.url !== null
    this.url = null
    if (served && !this.mayEnd) this.deaths.push(`${this.name} ended by itself (${signal ?? code}): ${tail}`)
    return served
  }
}
