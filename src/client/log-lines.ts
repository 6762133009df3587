import type { LogChunkFragment } from './generated/graphql.ts'

type Chunk = Omit<LogChunkFragment, 'cursor'>

/** A line without its end, or else a gap of `droppedBytes`. */
export interface LogLine extends Pick<Chunk, 'fireId' | 'step' | 'attempt' | 'at'> {
  line: string
  droppedBytes?: number
}

/** Makes whole lines of the chunks of logs that are written side by side. */
export class LogLines {
  readonly #unfinished = new Map<string, LogLine>()

  /** The lines that the chunk completes. */
  add({ fireId, step, attempt, at, droppedBytes, text }: Chunk): LogLine[] {
    const key = JSON.stringify([fireId, step, attempt])
    const lineOf = (line: string): LogLine => ({ fireId, step, attempt, at, line })
    const begun = this.#unfinished.get(key)
    const gap = droppedBytes > 0 ? [...(begun ? [begun] : []), { ...lineOf(''), droppedBytes }] : []
    const lines = text.split('\n')
    if (begun && droppedBytes === 0) lines[0] = begun.line + lines[0]
    const rest = lines.pop()
    if (rest) this.#unfinished.set(key, lineOf(rest))
    else this.#unfinished.delete(key)
    return [...gap, ...lines.map(lineOf)]
  }

  get unfinished(): LogLine[] {
    return [...this.#unfinished.values()]
  }

  /** Waits no longer for the ends of the lines that have begun. */
  takeUnfinished(): LogLine[] {
    const lines = this.unfinished
    this.#unfinished.clear()
    return lines
  }
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const TERMINAL_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g

/** A line in words: without colours, and as it stood after its last carriage return. */
export function shownText({ line, droppedBytes }: LogLine): string {
  if (droppedBytes) return `… ${droppedBytes.toLocaleString('en')} bytes were dropped here …`
  return line.replace(TERMINAL_CODES, '').split('\r').findLast(Boolean) ?? ''
}
