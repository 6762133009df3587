import { firstLines } from './bytes.ts'
import { dropMiddle, readSegments, SEGMENT_BYTES, type Segment } from './segments.ts'
import { type SendPart, type Span, shipLog } from './ship-log.ts'

interface HeldSegment extends Segment {
  texts: string[]
}

/** Takes text at any rate and sends it on. Of what cannot be sent in time, it holds the head and the tail. */
export class LogShipper {
  #segments: HeldSegment[] = []
  #size = 0
  #ended?: AbortController
  #shipping?: Promise<void>
  #isClosed = false

  /** If `send` rejects, the rest of the log is given up, and `onError` hears why. */
  constructor(
    private readonly send: SendPart,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** The text must be whole characters, as a stream gives them after `setEncoding`. */
  write(text: string): void {
    if (this.#isClosed || text === '') return
    // PostgreSQL cannot store NUL. Half of a surrogate pair is replaced on the way to bytes.
    for (let rest: Buffer = Buffer.from(text.replaceAll('\0', '\uFFFD')); rest.length > 0; ) {
      const piece = firstLines(rest, SEGMENT_BYTES)
      this.#hold(piece)
      rest = rest.subarray(piece.length)
    }
    this.#shipping ??= this.#ship()
  }

  /** Resolves once all has been sent, or given up. Never rejects. */
  async end(): Promise<void> {
    this.#isClosed = true
    this.#ended?.abort()
    await this.#shipping
  }

  #hold(piece: Buffer): void {
    let last = this.#segments.at(-1)
    if (!last || last.length >= SEGMENT_BYTES) {
      // One string takes far less memory than thousands of lines.
      if (last) last.texts = [last.texts.join('')]
      dropMiddle(this.#segments)
      last = { offset: this.#size, length: 0, texts: [] }
      this.#segments.push(last)
    }
    last.texts.push(piece.toString())
    last.length += piece.length
    this.#size += piece.length
  }

  #read(from: number, most: number): Span {
    this.#segments = this.#segments.filter(({ offset, length }) => offset + length > from)
    return readSegments(this.#segments, ({ texts }, at) => Buffer.from(texts.join('')).subarray(at), from, most)
  }

  async #ship(): Promise<void> {
    this.#ended = new AbortController()
    try {
      await shipLog((from, most) => this.#read(from, most), this.send, this.#ended.signal)
    } catch (error) {
      this.#isClosed = true
      this.#segments = []
      this.onError(error)
    }
  }
}
