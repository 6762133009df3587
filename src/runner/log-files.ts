// A command's log waits for the server in files that are named by their offsets.
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { characterStart, firstLines } from '../shipping/bytes.ts'
import { dropMiddle, readSegments, SEGMENT_BYTES, type Segment } from '../shipping/segments.ts'
import type { Span } from '../shipping/ship-log.ts'
import { isMissing, type RunDirectory } from './run-directory.ts'

const PREFIX = 'log-'

const pathOf = (directory: RunDirectory, offset: number) => directory.pathOf(PREFIX + offset)

/** Keeps the head and the tail, so a command that floods its output cannot fill the disk. */
export class LogWriter {
  readonly #segments: Segment[] = []
  #size = 0

  constructor(private readonly directory: RunDirectory) {}

  write(text: string): void {
    for (let rest: Buffer = Buffer.from(text); rest.length > 0; ) {
      const piece = firstLines(rest, SEGMENT_BYTES)
      try {
        this.#append(piece)
      } catch {
        // A full disk leaves a gap in the log, and must not end the command.
      }
      this.#size += piece.length
      rest = rest.subarray(piece.length)
    }
  }

  #append(piece: Buffer): void {
    const last = this.#segments.at(-1)
    const goesOn = last && last.length < SEGMENT_BYTES && last.offset + last.length === this.#size
    const segment = goesOn ? last : { offset: this.#size, length: 0 }
    appendFileSync(pathOf(this.directory, segment.offset), piece)
    segment.length += piece.length
    if (goesOn) return
    for (const { offset } of dropMiddle(this.#segments)) rmSync(pathOf(this.directory, offset), { force: true })
    this.#segments.push(segment)
  }
}

function listOffsets({ path }: RunDirectory): number[] {
  const names = existsSync(path) ? readdirSync(path).filter((name) => name.startsWith(PREFIX)) : []
  return names.map((name) => Number(name.slice(PREFIX.length))).sort((a, b) => a - b)
}

/** Less a last character that is still being written. */
function wholeCharacters(bytes: Buffer): Buffer {
  const start = characterStart(bytes, Math.max(bytes.length - 1, 0))
  const length = Math.max(Math.clz32(~((bytes[start] ?? 0) << 24)), 1)
  return start + length > bytes.length ? bytes.subarray(0, start) : bytes
}

export function readLogFiles(directory: RunDirectory, from: number, most: number): Span {
  // A listing may show a new file and not the one before it, which would look like a gap. The next listing has both.
  const newest = listOffsets(directory).at(-1) ?? -1
  const offsets = listOffsets(directory).filter((offset) => offset <= newest)
  const segments = offsets
    .filter((_, index) => (offsets[index + 1] ?? Infinity) > from)
    .map((offset) => ({ offset, length: statSync(pathOf(directory, offset), { throwIfNoEntry: false })?.size ?? 0 }))
  const bytesOf = ({ offset }: Segment, at: number) => {
    try {
      const bytes = readFileSync(pathOf(directory, offset)).subarray(at)
      return offset === newest ? wholeCharacters(bytes) : bytes
    } catch (error) {
      if (isMissing(error)) return Buffer.alloc(0)
      throw error
    }
  }
  return readSegments(segments, bytesOf, from, most)
}
