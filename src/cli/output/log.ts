import type { LogChunkFragment } from '../../client/index.ts'
import { type LogLine, LogLines, shownText } from '../../client/log-lines.ts'
import type { Terminal } from './terminal.ts'
import { dim, type Line, yellow } from './text.ts'

/** A line that has no end yet is printed after this much silence. */
const PATIENCE_MS = 1000

/** Prints chunks as lines, each behind what tells it from those of other fires, steps and tries. */
export class LogPrinter {
  readonly #lines = new LogLines()
  /** When each fire was due. */
  readonly fires = new Map<string, string | undefined>()
  #timer?: NodeJS.Timeout

  constructor(
    private readonly terminal: Terminal,
    private readonly namesFires: boolean,
  ) {}

  print(chunk: LogChunkFragment): void {
    this.#write(this.#lines.add(chunk))
  }

  /** For a log that is followed, in which a prompt or a row of dots may stand for long. */
  flushWhenQuiet(): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.flush(), PATIENCE_MS)
  }

  /** For while the rest of a line is known to be held up. */
  wait(): void {
    clearTimeout(this.#timer)
  }

  flush(): void {
    this.wait()
    this.#write(this.#lines.takeUnfinished())
  }

  #write(lines: LogLine[]): void {
    if (lines.length === 0) return
    const data = () => lines.map((line) => ({ ...line, scheduledFor: this.fires.get(line.fireId) }))
    this.terminal.events(data, () => lines.map((line) => this.#worded(line)))
  }

  #worded(line: LogLine): Line {
    const { fireId, step, attempt, droppedBytes } = line
    const fire = this.namesFires && (this.fires.get(fireId)?.replace('.000Z', 'Z') ?? fireId)
    const origin = [fire, step, attempt > 1 && `try ${attempt}`].filter(Boolean).join(' ')
    const text = shownText(line).replaceAll('\t', '    ')
    return [...(origin ? [dim(`[${origin}] `)] : []), droppedBytes ? yellow(text) : text]
  }
}
