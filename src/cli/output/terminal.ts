import type { Readable, Writable } from 'node:stream'
import { styleText } from 'node:util'
import { stringifyJson } from '../../json.ts'
import { maskAddresses, maskUrls } from './mask.ts'
import { type Line, printable, spansOf, textOf, UNPRINTABLE, unicodeEscape } from './text.ts'

type Output = Writable & { isTTY?: boolean; columns?: number }

/** The parts of `process` that the commands use. */
export interface Io {
  stdin: Readable & { isTTY?: boolean }
  stdout: Output
  stderr: Output
  env: Record<string, string | undefined>
  /** Ends `watch` and `logs -f`. */
  signal?: AbortSignal
}

const CLEAR_LINE = '\r\x1b[K'

/**
 * The only way to the screen: everything written here is escaped first, and URLs are masked unless they were asked for.
 * Results go to stdout, the rest to stderr.
 */
export class Terminal {
  readonly wantsJson: boolean
  readonly #io: Io

  constructor(io: Io, wantsJson = false) {
    this.#io = io
    this.wantsJson = wantsJson
  }

  /** How wide a table may be. A pipe takes any width. */
  get width(): number {
    return (this.#io.stdout.isTTY && this.#io.stdout.columns) || Number.POSITIVE_INFINITY
  }

  get canAsk(): boolean {
    return this.#io.stdin.isTTY === true
  }

  /** A command's result: `data` under --json, else the lines. */
  report(data: unknown, lines: () => Line[], { wholeUrls = false } = {}): void {
    if (this.wantsJson) this.document(stringifyJson(data, wholeUrls ? undefined : maskAddresses, 2))
    else this.#write(this.#io.stdout, lines(), { wholeUrls })
  }

  /** One of a stream of results, each on a line. */
  event(data: unknown, line: Line): void {
    if (this.wantsJson) this.document(stringifyJson(data))
    else this.#write(this.#io.stdout, [line])
  }

  /** Many at once, such as the lines of a log. */
  events(data: () => unknown[], lines: () => Line[]): void {
    if (this.wantsJson)
      this.document(
        data()
          .map((item) => stringifyJson(item))
          .join('\n'),
      )
    else this.#write(this.#io.stdout, lines())
  }

  /** JSON, or YAML that has such characters only in double quotes: there an escape keeps the value. */
  document(text: string): void {
    const lines = text.replace(/\n$/, '').split('\n')
    this.#write(
      this.#io.stdout,
      lines.map((line) => line.replace(UNPRINTABLE, unicodeEscape)),
      { wholeUrls: true },
    )
  }

  note(...lines: Line[]): void {
    this.#write(this.#io.stderr, lines)
  }

  /** A line that the next output replaces. Only a terminal shows it. */
  progress(text: string): void {
    const { stderr } = this.#io
    if (!this.#isInteractive(stderr)) return
    stderr.write(CLEAR_LINE + printable(maskUrls(text)).slice(0, (stderr.columns || 80) - 1))
  }

  async confirm(question: string): Promise<boolean> {
    return /^y(es)?$/i.test(await this.ask(`${question} [y/N]`))
  }

  /** The line that is typed, which is empty if the input ends. */
  async ask(question: string): Promise<string> {
    const { createInterface } = await import('node:readline')
    this.progress('')
    this.#io.stderr.write(`${printable(question)} `)
    const answers = createInterface({ input: this.#io.stdin })
    try {
      for await (const answer of answers) return answer.trim()
      return ''
    } finally {
      answers.close()
    }
  }

  #isInteractive(output: Output): boolean {
    return output.isTTY === true && this.#io.env.TERM !== 'dumb'
  }

  #write(output: Output, lines: Line[], { wholeUrls = false } = {}): void {
    const inColour = this.#isInteractive(output) && !this.#io.env.NO_COLOR
    const render = (line: Line) =>
      spansOf(line).map((span) => {
        const text = printable(wholeUrls ? textOf(span) : maskUrls(textOf(span)))
        return inColour && typeof span !== 'string' ? styleText(span.style, text, { validateStream: false }) : text
      })
    this.progress('')
    output.write(lines.map((line) => `${render(line).join('')}\n`).join(''))
  }
}
